"""A question's rubric items as they stand in a score form, where staff tick them and make more."""

import json
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from string import ascii_uppercase

from peerassess import clock
from peerassess.assignments.items import ItemRubric, proposed_points
from peerassess.assignments.models import ItemChange, Question, RubricItem
from peerassess.courses.models import Membership
from peerassess.web.editing import fingerprint
from peerassess.workflows.item_changes import can_undo

KEYS = dict(enumerate("123456789" + ascii_uppercase, 1))  # By an item's number. Letters go with Shift.
NEWS_SHOWN_FOR = timedelta(minutes=5)


@dataclass(frozen=True)
class ItemPanel:
    marker: Membership
    rubric: ItemRubric

    @property
    def question(self) -> Question:
        return self.rubric.question

    @property
    def prefix(self) -> str:
        return f"q{self.question.pk}"

    @property
    def rows(self) -> list[tuple[RubricItem, str]]:
        return [(item, KEYS.get(item.number, "")) for item in self.rubric.items.values()]

    @cached_property
    def out_of(self) -> Decimal:
        return proposed_points(self.question)

    @property
    def shares(self) -> str:
        """For the score to show as it is made: by level id, the share of full marks that it earns."""
        criteria = self.question.criteria.all()
        weights = sum(criterion.weight for criterion in criteria)
        shares = {}
        for criterion in criteria:
            best = max(level.points for level in criterion.levels.all())
            for level in criterion.levels.all():
                shares[level.pk] = float(criterion.weight * level.points / best / weights)
        return json.dumps(shares)

    def worth_of(self, item: RubricItem) -> str:
        """It differs once ticking the item would give another score."""
        return f"{item.pk}:{item.points}:{self.question.points}:{self.question.items_start}"

    @property
    def worths(self) -> str:
        return " ".join(map(self.worth_of, self.rubric.items.values()))

    @cached_property
    def news(self) -> ItemChange | None:
        """A change that was just made, by this marker or a colleague."""
        if self.question.points is None:
            return None
        recent = self.question.item_changes.filter(made_at__gt=clock.now() - NEWS_SHOWN_FOR)
        return recent.select_related("actor", "item").first()

    @property
    def offers_undo(self) -> bool:
        news = self.news
        return news is not None and news.actor == self.marker and can_undo(news, news.item or self.question)

    @property
    def digest(self) -> str:
        texts = [item.text for item in self.rubric.items.values()]
        return fingerprint(repr([self.worths, texts, self.question.points, self.news and self.news.pk]))
