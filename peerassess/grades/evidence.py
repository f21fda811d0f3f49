"""All that staff can know about one answer when they score it."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from peerassess.assignments.marks import plain_mark, to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.computed import explained
from peerassess.grades.grade import GradeExplanation
from peerassess.refusals import Conflict
from peerassess.reviews.asked_comments import Topic
from peerassess.reviews.models import Comment, Flag, Review, Score, StaffScore
from peerassess.reviews.moderation import can_send_back
from peerassess.reviews.staff_scores import Origin, effective_scores, score_answer
from peerassess.runs.models import AnswerResult, Run, RunKind
from peerassess.submissions.models import Answer


@dataclass(frozen=True)
class ReviewOfAnswer:
    """A finished or declined review, as far as it bears on one answer."""

    review: Review
    score: Score | None
    asked_comments: dict[Topic, str]
    flags: list[Flag]
    # A flag is about the whole review, so staff also get what it said of the other answers.
    other_comments: list[str]
    can_send_back: bool


@dataclass(frozen=True)
class AnswerEvidence:
    opinions: list[ReviewOfAnswer]
    staff_scores: list[StaffScore]
    effective_score: Decimal | None
    result: AnswerResult | None
    explanation: GradeExplanation | None


def evidence_on(assignment: Assignment, answer: Answer) -> AnswerEvidence:
    settled = answer.submission.reviews.filter(state__in=[Review.State.FINISHED, Review.State.DECLINED])
    comments = Prefetch("comments", Comment.objects.select_related("criterion", "prompt"))
    reviews = (
        settled.select_related("grader").prefetch_related("scores", "flags", comments).order_by("kind", "pk")
    )
    result = _result(assignment, answer)
    return AnswerEvidence(
        opinions=[_opinion(review, answer) for review in reviews],
        staff_scores=list(answer.staff_scores.select_related("marker").order_by("scored_at", "pk")),
        effective_score=effective_scores(answer.staff_scores.all()).get(answer.pk),
        result=result,
        explanation=explained(result) if result else None,
    )


def confirm_estimate(marker: Membership, assignment: Assignment, answer: Answer, seen: Decimal) -> None:
    """Make an estimate a staff score. As it came from the model, it will not calibrate the model."""
    result = _result(assignment, answer)
    if result is None or not result.is_estimate or to_hundredths(result.grade) != seen:
        raise Conflict(
            _("The grades were worked out again, and that estimate has changed. Look at the answer again.")
        )
    if answer.staff_scores.exists():
        raise Conflict(_("This answer has been scored since you opened it. Look at it again."))
    score_answer(marker, answer, plain_mark(seen), Origin.SUGGESTION)


def _result(assignment: Assignment, answer: Answer) -> AnswerResult | None:
    run = Run.objects.current(assignment, RunKind.GRADING)
    return answer.results.filter(run=run).first() if run else None


def _opinion(review: Review, answer: Answer) -> ReviewOfAnswer:
    scores, flags = review.scores.all(), list(review.flags.all())
    others = [score.comment for score in scores if score.answer_id != answer.pk and score.comment]
    others += [each.text for each in review.comments.all() if each.answer_id != answer.pk]
    asked = {
        topic: each.text
        for each in review.comments.all()
        if each.answer_id == answer.pk and (topic := each.criterion or each.prompt)
    }
    own = next((score for score in scores if score.answer_id == answer.pk), None)
    return ReviewOfAnswer(review, own, asked, flags, others if flags else [], can_send_back(review))
