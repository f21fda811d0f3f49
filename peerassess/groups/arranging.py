"""Moving, splitting, merging and renaming. None of it touches a score."""

from collections.abc import Collection
from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from peerassess.assignments.models import Question
from peerassess.batches import upsert
from peerassess.courses.models import Membership
from peerassess.groups.locking import lock_answers, lock_workspace
from peerassess.groups.models import MAX_NAME_LENGTH, AnswerGroup, GroupPlacement, Unticked, WorkspaceStep
from peerassess.groups.steps import log_step, remember
from peerassess.groups.suggesting import request_refresh
from peerassess.markup import checked_text
from peerassess.refusals import Conflict, Refused

GONE = gettext_lazy("That group is gone: it was merged into another, or the answers were grouped again.")
ACTIONS = {
    WorkspaceStep.Kind.MOVE: gettext_noop("moved answers to a group"),
    WorkspaceStep.Kind.SPLIT: gettext_noop("split off a group"),
    WorkspaceStep.Kind.MERGE: gettext_noop("merged two groups"),
    WorkspaceStep.Kind.RENAME: gettext_noop("renamed a group"),
}


@transaction.atomic
def move_answers(actor: Membership, answer_ids: Collection[int], target: AnswerGroup) -> WorkspaceStep:
    answer_ids = lock_answers(target.question, answer_ids)
    return _gather(actor, WorkspaceStep.Kind.MOVE, answer_ids, _as_it_is_now(target))


@transaction.atomic
def set_aside(actor: Membership, question: Question, answer_ids: Collection[int]) -> WorkspaceStep:
    """Take the odd ones out of their groups, to be graded later."""
    answer_ids = lock_answers(question, answer_ids)
    aside = question.groups.get_or_create(kind=AnswerGroup.Kind.ASIDE, defaults={"number": 0})[0]
    return _gather(actor, WorkspaceStep.Kind.MOVE, answer_ids, aside)


@transaction.atomic
def split_off(
    actor: Membership, question: Question, answer_ids: Collection[int], name: str = ""
) -> WorkspaceStep:
    """Make a new group, the step's `group`, of these answers."""
    answer_ids = lock_answers(question, answer_ids)
    return _gather(actor, WorkspaceStep.Kind.SPLIT, answer_ids, new_group(question, _checked(name)))


@transaction.atomic
def merge_groups(actor: Membership, source: AnswerGroup, target: AnswerGroup) -> WorkspaceStep:
    if source.question_id != target.question_id or source == target:
        raise Refused(_("A group can be merged only into another group of the same question."))
    lock_workspace(target.question)
    placements = _as_it_is_now(source).placements.order_by("answer")
    return _gather(
        actor,
        WorkspaceStep.Kind.MERGE,
        list(placements.values_list("answer", flat=True)),
        _as_it_is_now(target),
    )


@transaction.atomic
def rename_group(actor: Membership, group: AnswerGroup, name: str) -> WorkspaceStep:
    """Without a name, a group goes by its telling phrases."""
    lock_workspace(group.question)
    group = _as_it_is_now(group)
    step = _take_step(actor, WorkspaceStep.Kind.RENAME, group, {})
    group.name = _checked(name)
    group.save()
    return step


def new_group(question: Question, name: str = "") -> AnswerGroup:
    taken = set(question.groups.values_list("number", flat=True))
    return question.groups.create(number=next(n for n in count(1) if n not in taken), name=name)


def _gather(
    actor: Membership, kind: WorkspaceStep.Kind, answer_ids: list[int], target: AnswerGroup
) -> WorkspaceStep:
    placed = dict(
        GroupPlacement.objects.filter(group__question=target.question).values_list("answer", "group")
    )
    sources = {pk: placed.get(pk) for pk in answer_ids if placed.get(pk) != target.pk}
    if not sources:
        raise Conflict(_("Those answers are in that group already."))
    upsert(
        GroupPlacement,
        (GroupPlacement(answer_id=pk, group=target) for pk in sources),
        ["answer"],
        update=["group"],
    )
    if kind != WorkspaceStep.Kind.MERGE:
        Unticked.objects.filter(answer__in=sources, place=Unticked.Place.GROUP).delete()
    request_refresh(target.question)
    return _take_step(actor, kind, target, sources)


def _take_step(
    actor: Membership, kind: WorkspaceStep.Kind, group: AnswerGroup, sources: dict[int, int | None]
) -> WorkspaceStep:
    before = {"name": group.name, "phrases": group.phrases, "is_kept": group.is_kept}
    step = WorkspaceStep(question=group.question, actor=actor, kind=kind, group=group, answers=list(sources))
    step.changes = before | {"sources": list(sources.values())}
    group.is_kept = True
    group.save()
    log_step(step, ACTIONS[kind])
    return remember(step)


def _as_it_is_now(group: AnswerGroup) -> AnswerGroup:
    current = group.question.groups.filter(pk=group.pk, placements__isnull=False).first()
    if current is None:
        raise Conflict(GONE)
    return current


def _checked(name: str) -> str:
    return checked_text(" ".join(name.split()), MAX_NAME_LENGTH)
