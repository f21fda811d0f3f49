from peerassess.celery import app, enqueue
from peerassess.grades.publishing import carry_out, unattended


@app.task
def publish_release(release_id: int) -> None:
    carry_out(release_id)


@app.task
def resend_releases() -> None:
    """For those that the broker lost, or whose worker died."""
    for release_id in unattended().values_list("pk", flat=True):
        enqueue(publish_release, release_id)
