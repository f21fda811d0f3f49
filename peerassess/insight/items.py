"""How often each rubric item was ticked."""

from dataclasses import dataclass

from django.db.models import Count

from peerassess.assignments.models import Assignment, RubricItem
from peerassess.insight.criteria import count_ids
from peerassess.insight.scores import standing_staff_scores


@dataclass(frozen=True)
class ItemInsight:
    item: RubricItem
    ticked: int
    scores: int  # That staff gave for its question.

    @property
    def adds_points(self) -> bool:
        """Then an answer falls short by lacking it."""
        return self.item.points > 0

    @property
    def failed(self) -> int:
        return self.scores - self.ticked if self.adds_points else self.ticked

    @property
    def failed_share(self) -> float:
        return self.failed / self.scores


def items_of(assignment: Assignment) -> list[ItemInsight]:
    """Those of the questions that staff have scored, the most often failed first."""
    scores = standing_staff_scores([assignment])
    items = RubricItem.objects.live().filter(question__assignment=assignment).select_related("question")
    if not items:
        return []
    ticked = count_ids(scores, "items")
    totals = dict(scores.order_by().values_list("answer__question").annotate(Count("pk")))
    found = [
        ItemInsight(item, ticked[item.pk], totals[item.question_id])
        for item in items
        if item.question_id in totals
    ]
    return sorted(found, key=lambda each: (-each.failed_share, each.item.pk))
