from peerassess.celery import app
from peerassess.workflows.privacy.purge import carry_out_purge, resend_purges
from peerassess.workflows.reminders import queue_reminders


@app.task
def send_reminders() -> None:
    queue_reminders()


@app.task
def purge_course(course_id: int) -> None:
    carry_out_purge(course_id)


@app.task
def sweep_purges() -> None:
    resend_purges()
