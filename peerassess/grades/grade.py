"""One student's grade for one assignment: what goes into it, and the arithmetic."""

from dataclasses import dataclass, field
from decimal import Decimal

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _
from msgspec import Struct

from peerassess.assignments.items import exact_share
from peerassess.assignments.marks import to_hundredths
from peerassess.fields import MAX_SCORE
from peerassess.grades.models import GradeComponent

ZERO = Decimal("0.00")


class NoGradeReason(models.TextChoices):
    """Why there is no grade."""

    EXCUSED = "excused", _("Excused")
    FEEDBACK_ONLY = "feedback-only", _("This round has no grades")
    STILL_WORKING = "still-working", _("There is still time to hand in")
    NOTHING_HANDED_IN = "nothing-handed-in", _("Nothing was handed in")
    UNANSWERED = "unanswered", _("A question has no answer")
    UNSCORED = "unscored", _("An answer has not been graded yet")
    UNCONFIRMED = "unconfirmed", _("An answer waits for staff to confirm its grade")
    STILL_REVIEWING = "still-reviewing", _("There is still time to write the remaining reviews")
    UNRATED = "unrated", _("The reviews written have not been graded yet")


class GradeExplanation(Struct, frozen=True):
    """A run's grade in points that add up exactly, as shown."""

    reviews: int
    peers: Decimal
    graders: Decimal
    text: Decimal
    scale: Decimal


class QuestionGrade(Struct, frozen=True):
    """A staff score, or a run's grade with its explanation, or the reason for having neither."""

    question_id: int
    weight: Decimal
    answer_id: int | None = None
    value: Decimal | None = None
    explanation: GradeExplanation | None = None
    missing: NoGradeReason | None = None
    out_of: Decimal | None = None  # Where staff scored it in the question's own points.


@dataclass(frozen=True)
class Overridden:
    value: Decimal
    reason: str


@dataclass(frozen=True)
class Grade:
    """Grades run from 0 to 10. None is no grade, and `missing` says why."""

    member_id: int
    points_possible: Decimal
    submission_id: int | None = None
    answers: tuple[QuestionGrade, ...] = ()
    is_working: bool = False
    # In a round without grades, this takes the place of the answers' grades: all for handing in, or nothing.
    credit: Decimal | None = None
    is_ungraded: bool = False  # Such a round without credit.
    late_penalty: int = 0  # In percent.
    teammate_factor: Decimal | None = None  # On the team's grade. None where no teammates rate them.
    grader_weight: int = 0  # In percent; 0 where no review was required.
    accuracy: Decimal | None = None
    is_accuracy_assumed: bool = False  # All the work that they reviewed has been withdrawn.
    helpfulness_weight: int = 0  # In percent of the grade as reviewer.
    helpfulness: Decimal | None = None
    reviews_rated: int = 0
    reviews_without_words: int = 0
    reviews_done: int = 0
    reviews_required: int = 0
    is_reviewing: bool = False
    overrides: dict[GradeComponent, Overridden] = field(default_factory=dict)
    is_excused: bool = False

    @property
    def author_weight(self) -> int:
        return 100 - self.grader_weight

    @cached_property
    def before_penalty(self) -> Decimal | None:
        if self.credit is not None:
            return self.credit
        earned = [answer.weight * answer.value for answer in self.answers if answer.value is not None]
        if not earned or len(earned) < len(self.answers):
            return None
        return to_hundredths(sum(earned) / sum((answer.weight for answer in self.answers), ZERO))

    @cached_property
    def computed_author(self) -> Decimal | None:
        if self.before_penalty is None:
            return None
        return to_hundredths(self.before_penalty * (100 - self.late_penalty) / 100)

    @property
    def accuracy_weight(self) -> int:
        return 100 - self.helpfulness_weight

    @cached_property
    def accuracy_with_helpfulness(self) -> Decimal | None:
        """Their weighted mean, where helpfulness counts."""
        if not self.helpfulness_weight:
            return None
        return _weighted_mean(
            (self.accuracy_weight, self.accuracy), (self.helpfulness_weight, self.helpfulness)
        )

    @cached_property
    def computed_grader(self) -> Decimal | None:
        if self.is_reviewing or not self.reviews_required:
            return None
        if not self.reviews_done:
            return ZERO
        earned = self.accuracy_with_helpfulness if self.helpfulness_weight else self.accuracy
        if earned is None:
            return None
        done = min(self.reviews_done, self.reviews_required)
        return to_hundredths(earned * done / self.reviews_required)

    @cached_property
    def computed_final(self) -> Decimal | None:
        return _weighted_mean((self.author_weight, self.author), (self.grader_weight, self.grader))

    @property
    def team_grade(self) -> Decimal | None:
        """What the factor multiplies, if there is one. A team shares an override of its grade as authors."""
        if self.teammate_factor is None:
            return None
        return self._effective(GradeComponent.AUTHOR, self.computed_author)

    @cached_property
    def author(self) -> Decimal | None:
        shared = self._effective(GradeComponent.AUTHOR, self.computed_author)
        if shared is None or self.teammate_factor is None:
            return shared
        return to_hundredths(min(shared * self.teammate_factor, MAX_SCORE))

    @cached_property
    def grader(self) -> Decimal | None:
        return self._effective(GradeComponent.GRADER, self.computed_grader)

    @cached_property
    def final(self) -> Decimal | None:
        if self.is_excused or self.is_ungraded:
            return None
        return self._effective(GradeComponent.FINAL, self.computed_final)

    @property
    def points(self) -> Decimal | None:
        """The final grade on the gradebook's scale."""
        if self.final is None:
            return None
        share = self.final / MAX_SCORE
        # Points that staff counted add up as they were given: 13 of 15, where 8.67 would make it 13.01.
        if (
            self.credit is None
            and self.final == self.before_penalty
            and any(each.out_of for each in self.answers)
        ):
            earned = sum(
                (each.weight * exact_share(each.value or ZERO, each.out_of) for each in self.answers), ZERO
            )
            share = earned / sum(each.weight for each in self.answers)
        return to_hundredths(round(share * self.points_possible, 10))

    @property
    def missing(self) -> NoGradeReason | None:
        if self.final is not None:
            return None
        if self.is_excused:
            return NoGradeReason.EXCUSED
        if self.is_ungraded:
            return NoGradeReason.FEEDBACK_ONLY
        if self.author is not None or not self.author_weight:
            return NoGradeReason.STILL_REVIEWING if self.is_reviewing else NoGradeReason.UNRATED
        if self.is_working:
            return NoGradeReason.STILL_WORKING
        return next((each.missing for each in self.answers if each.missing), NoGradeReason.NOTHING_HANDED_IN)

    def _effective(self, component: GradeComponent, computed: Decimal | None) -> Decimal | None:
        return self.overrides[component].value if component in self.overrides else computed


def _weighted_mean(*parts: tuple[int, Decimal | None]) -> Decimal | None:
    """Weights are in percent. A part that carries none cannot hold the result up."""
    if any(weight and value is None for weight, value in parts):
        return None
    return to_hundredths(sum((weight * value for weight, value in parts if value), ZERO) / 100)
