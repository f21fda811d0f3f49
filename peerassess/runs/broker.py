"""Looking after the broker, which only delivers: the database is the truth about every job."""

import sqlite3
from contextlib import closing

from django.conf import settings

from peerassess.celery import app
from peerassess.runs.models import Pulse

QUEUES = (Pulse.Job.RUNS, Pulse.Job.CHORES)
SQLITE = "sqla+sqlite:///"


def queue_lengths() -> dict[str, int] | None:
    """The messages that wait in each queue, or None if the broker cannot be reached.

    Asking also creates the queues, over which the first workers on a new SQLite broker would race.
    """
    with app.connection_for_write() as connection:
        try:
            channel = connection.channel()
            return {queue: channel.queue_declare(queue.value).message_count for queue in QUEUES}
        except connection.connection_errors:
            return None


def delete_delivered_messages() -> None:
    """The SQLite broker only hides them, and would grow for ever."""
    url = settings.CELERY_BROKER_URL
    if url.startswith(SQLITE):
        with closing(sqlite3.connect(url.removeprefix(SQLITE), timeout=30)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
