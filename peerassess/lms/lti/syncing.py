"""When a roster is fetched. The connection's row is the truth about that job; the broker only delivers it."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.celery import app, enqueue
from peerassess.lms.lti.models import MAX_ERROR_LENGTH, Connection
from peerassess.lms.lti.roster import take_roster
from peerassess.refusals import Conflict, Refused

EVERY = timedelta(hours=6)
WHILE_OPENED_WITHIN = timedelta(days=30)
PATIENCE = timedelta(minutes=5)  # A worker that is silent for this long is taken for dead.
TASK = "peerassess.lms.lti.tasks.sync_roster"


def ask_for_sync(connection: Connection) -> None:
    if not connection.platform.is_active:
        raise Refused(_("An admin has switched this platform off."))
    if not connection.members_url:
        raise Refused(_("%s does not let peerassess read its rosters.") % connection.platform)
    Connection.objects.filter(pk=connection.pk, sync_asked_at=None).update(sync_asked_at=timezone.now())
    enqueue(app.signature(TASK), connection.pk)


def due_syncs() -> QuerySet[Connection]:
    """Asked for or routine, and with no worker at it."""
    now = timezone.now()
    routine = Q(
        synced_at__lt=now - EVERY, opened_on__gte=(now - WHILE_OPENED_WITHIN).date(), course__archived_at=None
    )
    unattended = Q(sync_alive_at=None) | Q(sync_alive_at__lt=now - PATIENCE)
    return Connection.objects.filter(routine | Q(sync_asked_at__isnull=False), unattended).filter(
        platform__is_active=True
    )


def sync(connection_id: int) -> None:
    due = due_syncs().select_related("platform", "course", "made_by__course")
    if not (connection := due.filter(pk=connection_id).first()):
        return

    def note(**fields: object) -> bool:
        """Only while no other worker has taken over."""
        mine = Connection.objects.filter(pk=connection_id, sync_alive_at=connection.sync_alive_at)
        connection.sync_alive_at = timezone.now()
        return bool(mine.update(**{"sync_alive_at": connection.sync_alive_at} | fields))

    def go_on() -> None:
        if not note():
            raise Conflict(_("Another attempt has taken over."))

    if not note(sync_asked_at=connection.sync_asked_at or timezone.now()):
        return
    outcome: dict[str, object] = {"sync_error": _("Something went wrong on our side.")}
    try:
        outcome = {"sync_error": "", "sync_counts": take_roster(connection, go_on)}
    except Refused as refusal:
        outcome = {"sync_error": str(refusal)[:MAX_ERROR_LENGTH]}
    finally:
        note(sync_asked_at=None, sync_alive_at=None, synced_at=timezone.now(), **outcome)
