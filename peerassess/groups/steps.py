"""Undoing and redoing. Each member of staff undoes their own steps, and never what was changed after them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.models import Question
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.groups.locking import lock_workspace
from peerassess.groups.models import AnswerGroup, GroupPlacement, WorkspaceStep
from peerassess.groups.suggesting import request_refresh
from peerassess.refusals import Conflict
from peerassess.reviews.item_scores import catch_up_with_items
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import effective_scores, log_scores

STEPS_KEPT = 100


@dataclass(frozen=True)
class StepReversal:
    step: WorkspaceStep
    restored: int

    @property
    def changed_since(self) -> int:
        return len(self.step.answers) - self.restored


def steps_of(actor: Membership, question: Question) -> QuerySet[WorkspaceStep]:
    """Those that can be undone, the latest first."""
    return question.steps.filter(actor=actor, is_undone=False).order_by("-pk")


def undone_steps_of(actor: Membership, question: Question) -> QuerySet[WorkspaceStep]:
    """Those that can be redone, the last to be undone first."""
    return question.steps.filter(actor=actor, is_undone=True).order_by("pk")


def groups_in_steps(question: Question) -> set[int]:
    """The ids of those that undoing or redoing could refill."""
    steps = question.steps.exclude(group=None).values_list("group", "changes")
    return {pk for group_id, changes in steps for pk in (group_id, *changes["sources"]) if pk}


def remember(step: WorkspaceStep) -> WorkspaceStep:
    undone_steps_of(step.actor, step.question).delete()
    step.save()
    WorkspaceStep.objects.filter(
        pk__in=steps_of(step.actor, step.question).values("pk")[STEPS_KEPT:]
    ).delete()
    return step


def log_step(step: WorkspaceStep, action: str) -> None:
    details = {"answers": len(step.answers), "group": step.group and step.group.number}
    about = step.question.full_title
    log.record(step.actor, action, about=about, after={name: n for name, n in details.items() if n})


@transaction.atomic
def undo(actor: Membership, question: Question, step_id: int) -> StepReversal:
    """The caller names the step, so that a double click or a second tab undoes nothing more."""
    lock_workspace(question)
    step = steps_of(actor, question).first()
    if step is None or step.pk != step_id:
        raise Conflict(_("That is no longer your latest step, so nothing was undone."))
    restored = _ungather(step, step.group) if step.group else _swap_scores(step, _still_as_given)
    return _reversed(step, restored, gettext_noop("undid a step in the groups"))


@transaction.atomic
def redo(actor: Membership, question: Question, step_id: int) -> StepReversal:
    lock_workspace(question)
    step = undone_steps_of(actor, question).first()
    if step is None or step.pk != step_id:
        raise Conflict(_("That is no longer the step that you undid last, so nothing was redone."))
    restored = _regather(step, step.group) if step.group else _swap_scores(step, _still_as_undone)
    return _reversed(step, restored, gettext_noop("redid a step in the groups"))


def _reversed(step: WorkspaceStep, restored: int, action: str) -> StepReversal:
    step.is_undone = not step.is_undone
    step.save(update_fields=["is_undone", "changes"])
    log_step(step, action)
    request_refresh(step.question)
    return StepReversal(step, restored)


def _still_as_given(step: WorkspaceStep) -> set[int]:
    return set(StaffScore.objects.filter(pk__in=step.changes["given"]).values_list("answer", flat=True))


def _still_as_undone(step: WorkspaceStep) -> set[int]:
    """Nobody has scored them since."""
    newer = StaffScore.objects.filter(answer__in=step.answers).exclude(pk__in=step.changes["left"])
    free = step.question.answers.to_grade().filter(
        pk__in=[row["answer_id"] for row in step.changes["replaced"]]
    )
    return set(free.exclude(pk__in=newer.values("answer")).values_list("pk", flat=True))


def _swap_scores(step: WorkspaceStep, untouched: Callable[[WorkspaceStep], set[int]]) -> int:
    """Put back the scores that the step keeps, and keep those that it takes away."""
    list(step.question.answers.filter(pk__in=step.answers).select_for_update().order_by("pk").values("pk"))
    ItemRubric.locked(step.question)  # Before any score, as an edit of an item takes them.
    answer_ids = untouched(step)
    scores = StaffScore.objects.filter(answer__in=answer_ids)
    before, given = effective_scores(scores), scores.filter(pk__in=step.changes["given"])
    taken = list(given.values())
    returned = [row for row in step.changes["replaced"] if row["answer_id"] in answer_ids]
    given.delete()
    # With their old ids, by which the steps beside this one know them.
    StaffScore.objects.bulk_create(StaffScore(**row) for row in returned)
    catch_up_with_items(scores)
    left = list(scores.values_list("pk", flat=True))
    step.changes = {"replaced": taken, "given": [row["id"] for row in returned], "left": left}
    action = gettext_noop("redid a score") if step.is_undone else gettext_noop("undid a score")
    log_scores(step.actor, action, step.question, sorted(answer_ids), before)
    return len(answer_ids)


def _ungather(step: WorkspaceStep, group: AnswerGroup) -> int:
    _swap_name(step, group)
    if not _later(step).exists():
        group.is_kept, group.phrases = step.changes["is_kept"], step.changes["phrases"]
    group.save()
    restored = 0
    for source, answer_ids in _by_source(step).items():
        placements = GroupPlacement.objects.filter(answer__in=answer_ids, group=group)
        restored += placements.update(group=source) if source else placements.delete()[0]
    return restored


def _regather(step: WorkspaceStep, group: AnswerGroup) -> int:
    _swap_name(step, group)
    group.is_kept = True
    group.save()
    moved = 0
    for source, answer_ids in _by_source(step).items():
        unmoved = step.question.answers.to_grade().filter(pk__in=answer_ids, group_placement__group=source)
        if source:
            moved += GroupPlacement.objects.filter(answer__in=unmoved).update(group=group)
        else:
            placements = [
                GroupPlacement(answer_id=pk, group=group) for pk in unmoved.values_list("pk", flat=True)
            ]
            moved += len(GroupPlacement.objects.bulk_create(placements))
    return moved


def _swap_name(step: WorkspaceStep, group: AnswerGroup) -> None:
    if (
        step.kind == WorkspaceStep.Kind.RENAME
        and not _later(step).filter(kind=WorkspaceStep.Kind.RENAME).exists()
    ):
        group.name, step.changes["name"] = step.changes["name"], group.name


def _later(step: WorkspaceStep) -> QuerySet[WorkspaceStep]:
    return step.question.steps.filter(pk__gt=step.pk, group=step.group, is_undone=False)


def _by_source(step: WorkspaceStep) -> dict[int | None, list[int]]:
    sources: dict[int | None, list[int]] = defaultdict(list)
    for answer_id, source in zip(step.answers, step.changes["sources"], strict=True):
        sources[source].append(answer_id)
    return sources
