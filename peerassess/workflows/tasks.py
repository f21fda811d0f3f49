from peerassess.celery import app
from peerassess.workflows.reminders import queue_reminders


@app.task
def send_reminders() -> None:
    queue_reminders()
