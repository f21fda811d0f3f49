import os
from typing import Any

from celery import Celery, Task, signals
from celery.canvas import Signature
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peerassess.settings")

app = Celery("peerassess")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Or the web server's threads would each get a blank application.


@signals.setup_logging.connect
def keep_django_logging(**details: Any) -> None:
    """With a receiver here, Celery leaves the logging as the settings made it."""


def enqueue(task: Task | Signature, *ids: int, **options: Any) -> None:
    """Send a task once the transaction commits.

    A broker that is down fails nobody's request: the job's row is the truth, and a sweep sends it again.
    """
    transaction.on_commit(lambda: task.apply_async(ids, retry=False, **options), robust=True)
