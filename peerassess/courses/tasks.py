from peerassess.celery import app, enqueue
from peerassess.courses.delivery import deliver_batch


@app.task
def send_mail() -> None:
    """Sent when mail is queued, and every minute for retries and for what the broker lost."""
    if deliver_batch():
        enqueue(send_mail)
