from peerassess.celery import app, enqueue
from peerassess.lms.lti import outbox, syncing


@app.task
def sync_roster(connection_id: int) -> None:
    syncing.sync(connection_id)


@app.task
def send_grades(column_id: int) -> None:
    if outbox.work_on(column_id):
        enqueue(send_grades, column_id)


@app.task
def sweep_platforms() -> None:
    """For new releases, retries and routine syncs, and for what the broker or a worker lost."""
    for connection_id in syncing.due_syncs().values_list("pk", flat=True):
        enqueue(sync_roster, connection_id)
    for column_id in outbox.due_columns().values_list("pk", flat=True):
        enqueue(send_grades, column_id)
