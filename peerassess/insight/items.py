"""How often each rubric item was ticked."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from peerassess.assignments.models import Assignment, Question, RubricItem
from peerassess.fields import MAX_SCORE
from peerassess.insight.criteria import count_ids
from peerassess.insight.scores import standing_staff_scores
from peerassess.reviews.models import StaffScore


@dataclass(frozen=True)
class ItemInsight:
    item: RubricItem
    ticked: int
    scores: int  # Of its question, without the typed ones.
    is_expected: bool  # It adds points to a score that starts from zero, so an answer falls short without it.

    @property
    def is_neutral(self) -> bool:
        """A remark or a bonus: no answer falls short by having it or by lacking it."""
        return self.item.points >= 0 and not self.is_expected

    @property
    def failed(self) -> int:
        if self.is_neutral:
            return 0
        return self.scores - self.ticked if self.is_expected else self.ticked

    @property
    def failed_share(self) -> float:
        return self.failed / self.scores


def itemized_scores(assignment: Assignment) -> QuerySet[StaffScore]:
    """Those that say which items apply. A typed score does not, unless it is what no item gives."""
    start = "answer__question__items_start"
    none_applies = Q(value=MAX_SCORE, **{start: Question.Start.FULL}) | Q(
        value=0, **{start: Question.Start.ZERO}
    )
    return standing_staff_scores([assignment]).filter(~Q(items=[]) | ~Q(levels=[]) | none_applies)


def items_of(assignment: Assignment) -> list[ItemInsight]:
    """Those of the questions that staff have scored, the most often failed first."""
    items = RubricItem.objects.live().filter(question__assignment=assignment).select_related("question")
    if not items:
        return []
    scores = itemized_scores(assignment)
    ticked = count_ids(scores, "items")
    totals = dict(scores.order_by().values_list("answer__question").annotate(Count("pk")))
    from_zero = assignment.questions.filter(items_start=Question.Start.ZERO, criteria=None)
    earning = set(from_zero.values_list("pk", flat=True))
    found = [
        ItemInsight(
            item, ticked[item.pk], totals[item.question_id], item.points > 0 and item.question_id in earning
        )
        for item in items
        if item.question_id in totals
    ]
    return sorted(found, key=lambda each: (each.is_neutral, -each.failed_share, each.item.pk))
