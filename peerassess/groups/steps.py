"""Undoing. Each member of staff undoes their own steps, and never what was changed after them."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Question
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.groups.locking import lock_workspace
from peerassess.groups.models import Group, Seat, Step
from peerassess.groups.suggesting import request_refresh
from peerassess.refusals import Conflict
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import log_scores, standing_scores

STEPS_KEPT = 100


@dataclass(frozen=True)
class Undone:
    step: Step
    restored: int

    @property
    def changed_since(self) -> int:
        return len(self.step.answers) - self.restored


def steps_of(actor: Membership, question: Question) -> QuerySet[Step]:
    """Those that can be undone, the latest first."""
    return question.steps.filter(actor=actor).order_by("-pk")


def remember(step: Step) -> Step:
    step.save()
    Step.objects.filter(pk__in=steps_of(step.actor, step.question).values("pk")[STEPS_KEPT:]).delete()
    return step


def log_step(step: Step, action: str) -> None:
    details = {"answers": len(step.answers), "group": step.group and step.group.number}
    about = step.question.full_title
    log.record(step.actor, action, about=about, after={name: n for name, n in details.items() if n})


@transaction.atomic
def undo(actor: Membership, question: Question, step_id: int) -> Undone:
    """The caller names the step, so that a double click or a second tab undoes nothing more."""
    lock_workspace(question)
    step = steps_of(actor, question).first()
    if step is None or step.pk != step_id:
        raise Conflict(_("That is no longer your latest step, so nothing was undone."))
    restored = _restore_group(step, step.group) if step.group else _restore_scores(step)
    log_step(step, gettext_noop("undid a step in the groups"))
    Step.objects.filter(pk=step.pk).delete()
    request_refresh(question)
    return Undone(step, restored)


def _restore_scores(step: Step) -> int:
    list(step.question.answers.filter(pk__in=step.answers).select_for_update().order_by("pk").values("pk"))
    given = StaffScore.objects.filter(pk__in=step.changes["given"])
    answer_ids = set(given.values_list("answer", flat=True))
    before = standing_scores(StaffScore.objects.filter(answer__in=answer_ids))
    given.delete()
    # With their old ids, by which the steps before this one know them.
    StaffScore.objects.bulk_create(
        StaffScore(**row) for row in step.changes["replaced"] if row["answer_id"] in answer_ids
    )
    log_scores(step.actor, gettext_noop("undid a score"), step.question, sorted(answer_ids), before)
    return len(answer_ids)


def _restore_group(step: Step, group: Group) -> int:
    later = step.question.steps.filter(pk__gt=step.pk, group=group)
    if step.kind == Step.Kind.RENAME and not later.filter(kind=Step.Kind.RENAME).exists():
        group.name = step.changes["name"]
    if not later.exists():
        group.is_kept, group.phrases = step.changes["is_kept"], step.changes["phrases"]
    group.save()

    sources: dict[int | None, list[int]] = defaultdict(list)
    for answer_id, source in zip(step.answers, step.changes["sources"], strict=True):
        sources[source].append(answer_id)
    restored = 0
    for source, answer_ids in sources.items():
        seats = Seat.objects.filter(answer__in=answer_ids, group=group)
        restored += seats.update(group=source) if source else seats.delete()[0]
    return restored
