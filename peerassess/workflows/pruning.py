"""Deleting the runs that no page and no release needs any more, so that a site can run for years."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from peerassess.grades.models import Release
from peerassess.groups.models import Workspace
from peerassess.runs.models import Run, RunKind

KEEP_SCHEDULED = timedelta(days=1)
KEEP_OTHERS = timedelta(days=30)
RUNS_AT_A_TIME = 20  # Other chores wait meanwhile.


def prune_runs() -> None:
    for run_id in unneeded_runs().order_by("pk").values_list("pk", flat=True)[:RUNS_AT_A_TIME]:
        with transaction.atomic():
            # Asked again under the lock, since somebody may just have retried it.
            if run := unneeded_runs().select_for_update().filter(pk=run_id).first():
                run.delete()


def unneeded_runs() -> QuerySet[Run]:
    now = timezone.now()
    later = Run.objects.filter(
        assignment=OuterRef("assignment"),
        kind=OuterRef("kind"),
        state=Run.State.FINISHED,
        snapshot_at__gt=OuterRef("snapshot_at"),
    )
    released_meanwhile = Release.objects.filter(
        assignment=OuterRef("assignment"),
        state=Release.State.FINISHED,
        finished_at__gte=OuterRef("finished_at"),
        requested_at__lte=OuterRef("replaced_at"),
    )
    long_replaced = Q(replaced_at__lt=now - KEEP_OTHERS) | (
        ~Q(key="") & Q(replaced_at__lt=now - KEEP_SCHEDULED)
    )
    needed = Exists(Workspace.objects.filter(run=OuterRef("pk"))) | (
        Q(kind=RunKind.GRADING) & Exists(released_meanwhile)
    )
    return Run.objects.alias(
        replaced_at=Subquery(later.order_by("finished_at").values("finished_at")[:1])
    ).filter(
        (Q(state=Run.State.FINISHED) & long_replaced & ~needed)
        | Q(state__in=[Run.State.FAILED, Run.State.CANCELLED], finished_at__lt=now - KEEP_OTHERS)
    )
