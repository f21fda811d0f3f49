"""The three ways in which the workspace gives staff scores. Each is one step, and can be undone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Question
from peerassess.courses.models import Membership
from peerassess.groups.locking import lock_answers
from peerassess.groups.models import StoredSuggestion, WorkspaceStep
from peerassess.groups.steps import log_step, remember
from peerassess.groups.suggested_items import suggested_marks
from peerassess.groups.suggesting import request_refresh
from peerassess.groups.training import train_when_ready
from peerassess.refusals import Conflict
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import Origin, score_answers
from peerassess.submissions.models import Answer

COMMENTS_OFFERED = 30


@dataclass(frozen=True)
class ScoringOutcome:
    """`left` counts the answers that had a score by then, or whose suggestion had changed."""

    step: WorkspaceStep
    left: int

    @property
    def scored(self) -> int:
        return len(self.step.answers)


@transaction.atomic
def score_by_hand(
    marker: Membership,
    answer: Answer,
    mark: Mark,
    twins: Collection[int] = (),
    *,
    replacing: Collection[int] = (),
    origin: Origin = Origin.HAND,
) -> ScoringOutcome:
    """Score one answer, those of its `twins` that have no score, and `replacing` whatever they have.

    Suggestions learn from this, unless its `origin` is a penalty.
    """
    question = answer.question
    lock_answers(question, [answer.pk], even_opaque=True)
    asked = {*twins, *replacing} - {answer.pk}
    alike = sorted({*_unscored(lock_answers(question, asked)), *replacing}) if asked else []
    marks = {Origin.HAND: {answer.pk: mark}, Origin.GROUP: dict.fromkeys(alike, mark)}
    if origin == Origin.PENALTY:
        marks = {origin: dict.fromkeys([answer.pk, *alike], mark)}
    step = _give(marker, question, WorkspaceStep.Kind.HAND, marks)
    request_refresh(question)
    train_when_ready(marker, question.assignment)
    return ScoringOutcome(step, len(asked) - len(alike))


@transaction.atomic
def score_together(
    marker: Membership,
    question: Question,
    answer_ids: Collection[int],
    mark: Mark,
    *,
    replacing: Collection[int] = (),
) -> ScoringOutcome:
    """Give one mark to those of `answer_ids` that have no staff score, and to `replacing` whatever they have.

    The marker's own earlier score is replaced, colleagues' stay beside it, and a decided appeal stands.
    """
    asked = lock_answers(question, [*answer_ids, *replacing])
    appealed = StaffScore.objects.filter(answer__in=replacing, origin=Origin.APPEAL)
    allowed = {*_unscored(asked), *replacing} - set(appealed.values_list("answer", flat=True))
    if not allowed:
        raise Conflict(_("All of those answers have a score by now, so nothing was changed."))
    marks = {pk: mark for pk in asked if pk in allowed}
    step = _give(marker, question, WorkspaceStep.Kind.GROUP, {Origin.GROUP: marks})
    log_step(step, gettext_noop("gave several answers one score"))
    return ScoringOutcome(step, len(asked) - len(marks))


@transaction.atomic
def accept_suggestions(
    marker: Membership,
    question: Question,
    seen: Mapping[int, Decimal],
    seen_items: Mapping[int, Collection[int]] | None = None,
) -> ScoringOutcome:
    """By answer id, the suggested score that the marker agreed to and its items. No other is ever given."""
    unscored = _unscored(lock_answers(question, seen))
    suggested = suggested_marks(
        ItemRubric.locked(question), StoredSuggestion.objects.filter(answer__in=unscored)
    )
    marks = {
        pk: suggested[pk]
        for pk in unscored
        if pk in suggested
        and suggested[pk].value == seen[pk]
        and set(suggested[pk].items) == set((seen_items or {}).get(pk, suggested[pk].items))
    }
    if not marks:
        raise Conflict(_("Those answers have a score or a new suggestion by now, so nothing was changed."))
    step = _give(marker, question, WorkspaceStep.Kind.SUGGESTION, {Origin.SUGGESTION: marks})
    log_step(step, gettext_noop("accepted suggested scores"))
    return ScoringOutcome(step, len(seen) - len(marks))


def comments_to_reuse(question: Question) -> QuerySet[StaffScore, tuple[str, int, int]]:
    """What staff wrote on this question's answers, with how often, the most used first."""
    scores = StaffScore.objects.filter(answer__question=question).exclude(origin=Origin.APPEAL)
    comments = scores.exclude(comment="").values_list("comment").annotate(uses=Count("pk"), last=Max("pk"))
    return comments.order_by("-uses", "-last")[:COMMENTS_OFFERED]


def _unscored(answer_ids: list[int]) -> list[int]:
    scored = set(StaffScore.objects.filter(answer__in=answer_ids).values_list("answer", flat=True))
    return [pk for pk in answer_ids if pk not in scored]


def _give(
    marker: Membership,
    question: Question,
    kind: WorkspaceStep.Kind,
    marks: Mapping[Origin, Mapping[int, Mark]],
) -> WorkspaceStep:
    answer_ids = [pk for by_answer in marks.values() for pk in by_answer]
    own = StaffScore.objects.filter(answer__in=answer_ids, marker=marker).exclude(origin=Origin.APPEAL)
    replaced = list(own.values())
    for origin, by_answer in marks.items():
        score_answers(marker, question, by_answer, origin)
    changes = {"replaced": replaced, "given": list(own.values_list("pk", flat=True))}
    return remember(
        WorkspaceStep(question=question, actor=marker, kind=kind, answers=answer_ids, changes=changes)
    )
