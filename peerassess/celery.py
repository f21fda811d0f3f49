import os
from typing import Any

from celery import Celery, Task
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peerassess.settings")

app = Celery("peerassess")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def enqueue(task: Task, *ids: int, **options: Any) -> None:
    """Send a task once the transaction commits.

    A broker that is down fails nobody's request: the job's row is the truth, and a sweep sends it again.
    """
    transaction.on_commit(lambda: task.apply_async(ids, retry=False, **options), robust=True)
