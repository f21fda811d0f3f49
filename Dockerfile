FROM python:3.11-slim

# Set to [neural] for the neural encoders, which add several gigabytes.
ARG EXTRAS=""

COPY . /source
RUN pip install --no-cache-dir "/source${EXTRAS}" \
    && rm -r /source \
    && useradd --create-home peerassess \
    && install -d -o peerassess -m 700 /data

USER peerassess
ENV PEERASSESS_DATA=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["peerassess"]
CMD ["serve", "--host", "0.0.0.0"]
