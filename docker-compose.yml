# Put SECRET_KEY, POSTGRES_PASSWORD and SITE_URL in .env, with any other settings. See docs/operators.md.
name: peerassess

x-peerassess: &peerassess
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-}
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    SECRET_KEY: ${SECRET_KEY:?set it in .env, to the output of openssl rand -hex 32}
    SITE_URL: ${SITE_URL:?set it in .env, to the address that people will open}
    DATABASE_URL: postgres://peerassess:${POSTGRES_PASSWORD:?set it in .env, to the output of openssl rand -hex 32}@postgres/peerassess
    REDIS_URL: redis://redis/0
    WEB_PROCESSES: ${WEB_PROCESSES:-}
  volumes:
    - data:/data

x-patience: &patience
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  web:
    <<: *peerassess
    command: serve --only web --host 0.0.0.0
    ports:
      - ${PUBLISH:-127.0.0.1:8000}:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  # The web service migrates the database, so the others wait for it.
  worker:
    <<: *peerassess
    command: serve --only worker --runs ${RUNS:-2}
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, peerassess, checkpulse, runs, chores]

  beat:
    <<: *peerassess
    command: serve --only scheduler
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, peerassess, checkpulse, scheduler]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: peerassess
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to the output of openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, peerassess]

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      <<: *patience
      test: [CMD, redis-cli, ping]

volumes:
  data:
  postgres:
  redis:
