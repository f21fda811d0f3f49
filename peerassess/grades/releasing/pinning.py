"""Making a student's pinned result, which is all that a release shows them, and reading a stored one."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Coalesce
from msgspec.structs import replace

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.marks import Mark, to_hundredths
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.grades.computed import Members, grades_of
from peerassess.grades.grade import Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.releasing.pinned import (
    PinnedComment,
    PinnedGrade,
    PinnedItem,
    PinnedPeerMark,
    PinnedResult,
    PinnedReview,
    PinnedStaffFeedback,
    PinnedTally,
)
from peerassess.grades.releasing.pinned_upgrades import upgraded
from peerassess.reviews.item_scores import made_of_items, standing_scores
from peerassess.reviews.models import Comment, Review, Score, StaffScore
from peerassess.runs.models import GraderResult, Run, RunKind
from peerassess.submissions.models import Authorship

COMMENT_FIELDS = ("answer", "text", "criterion", "prompt", "anchor")


def results_to_pin(assignment: Assignment, members: Members | None = None) -> dict[int, PinnedResult]:
    """By member id, as a release would pin them now."""
    return results_with(assignment, grades_of(assignment, members), members)


def results_with(
    assignment: Assignment, grades: Mapping[int, Grade], members: Members | list[int] | None
) -> dict[int, PinnedResult]:
    """The same, where the `grades` of those members are at hand."""
    work = Authorship.objects.filter(assignment=assignment)
    if members is not None:
        work = work.filter(member__in=members)
    submissions = work.values("submission_id")
    reviews = _reviews(assignment.reviews.done().filter(submission__in=submissions))
    feedback, comments = staff_feedback_on(submissions), staff_comments_on(submissions)
    reasons = _accuracy_reasons(assignment, members)
    return {
        member_id: PinnedResult(
            pinned_grade(grade),
            tuple(each for pk in _answer_ids(grade) for each in feedback[pk]),
            tuple(reviews[grade.submission_id]),
            accuracy_reason=reasons.get(member_id, ""),
            staff_comments=tuple(each for pk in _answer_ids(grade) for each in comments[pk]),
        )
        for member_id, grade in grades.items()
    }


def staff_feedback_on(submissions: QuerySet[Any, Any] | list[int]) -> dict[int, list[PinnedStaffFeedback]]:
    """By answer id."""
    scores = StaffScore.objects.filter(answer__submission__in=submissions)
    with_items = made_of_items(scores).values("answer__question")
    rubrics = ItemRubric.of_each(Question.objects.filter(pk__in=with_items))
    question_of = dict(made_of_items(scores).values_list("answer", "answer__question")) if rubrics else {}
    feedback: dict[int, list[PinnedStaffFeedback]] = defaultdict(list)
    # Only what came with a score that stands: a comment on one that was overruled would contradict it.
    for pk, standing in standing_scores(scores).items():
        rubric = rubrics.get(question_of.get(pk, 0))
        said = (pinned_feedback(pk, each, rubric) for each in standing)
        feedback[pk] = [each for each in said if each.says_anything]
    return feedback


def pinned_feedback(
    answer_id: int, mark: Mark | StaffScore, rubric: ItemRubric | None
) -> PinnedStaffFeedback:
    """Items are pinned with their words and points, since staff may edit those."""
    pinned = None
    if tally := rubric and rubric.tally_of(mark.levels, mark.items):
        ticked = tuple(PinnedItem(item.text, item.points) for item in tally.ticked)
        start, earned = to_hundredths(tally.start), to_hundredths(tally.earned)
        pinned = PinnedTally(start, ticked, earned, tally.out_of, tally.is_capped)
    return PinnedStaffFeedback(answer_id, mark.comment, tuple(mark.levels), pinned)


def staff_comments_on(submissions: QuerySet[Any, Any] | list[int]) -> dict[int, list[PinnedComment]]:
    """By answer id. Those of every marker: a remark on a passage holds, whichever score stands."""
    comments: dict[int, list[PinnedComment]] = defaultdict(list)
    rows = Comment.objects.filter(answer__submission__in=submissions, review=None)
    for row in rows.values_list(*COMMENT_FIELDS):
        comments[row[0]].append(PinnedComment(*row))
    return comments


def pinned_grade(grade: Grade) -> PinnedGrade:
    return msgspec.convert(grade, PinnedGrade, from_attributes=True)


def regraded(result: PinnedResult, **changes: object) -> PinnedResult:
    """With its grade worked out again from what was pinned, once these fields of it are changed."""
    pinned = replace(result.grade, **changes)
    # Only credit for taking part gives a grade as author without any answer's.
    credit = None if pinned.answers else pinned.before_penalty
    grade = msgspec.convert(msgspec.to_builtins(pinned) | {"credit": credit}, Grade)
    return replace(result, grade=pinned_grade(grade))


def released_grade(assignment: Assignment, student: Membership) -> ReleasedGrade | None:
    return assignment.released_grades.current().filter(member=student).first()


def pinned_result(released: ReleasedGrade) -> PinnedResult:
    result = upgraded(released.result)
    # Merging two rows of the roster gives a released grade to the row that is kept.
    return msgspec.convert(
        result | {"grade": result["grade"] | {"member_id": released.member_id}}, PinnedResult
    )


def _answer_ids(grade: Grade) -> list[int]:
    return sorted(answer.answer_id for answer in grade.answers if answer.answer_id)


def _accuracy_reasons(assignment: Assignment, members: Members | list[int] | None) -> dict[int, str]:
    """By member id. Only the factorization can give a reviewer several, and then the commonest counts."""
    results = GraderResult.objects.filter(run__in=Run.objects.current_ids([assignment], RunKind.GRADING))
    if members is not None:
        results = results.filter(grader__in=members)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for member_id, reason in results.order_by("question").values_list("grader", "reason"):
        counts[member_id][reason] += 1
    return {member_id: each.most_common(1)[0][0] for member_id, each in counts.items()}


def _reviews(reviews: QuerySet[Review]) -> dict[int | None, list[PinnedReview]]:
    """By submission id."""
    comments: dict[tuple[int, int], list[PinnedComment]] = defaultdict(list)
    written = Comment.objects.filter(review__in=reviews).order_by(
        Coalesce("criterion", 0), Coalesce("prompt", 0), "pk"
    )
    for review_id, *row in written.values_list("review", *COMMENT_FIELDS):
        comments[review_id, row[0]].append(PinnedComment(*row))

    marks: dict[int, list[PinnedPeerMark]] = defaultdict(list)
    scores = Score.objects.filter(review__in=reviews).order_by("answer__question__position", "answer")
    # A class has tens of thousands of scores, and only a few different lists of levels.
    parsed = cache(msgspec.json.Decoder(tuple[int, ...]).decode)
    for review_id, answer_id, question_id, value, levels, comment in scores.values_list(
        "review", "answer", "answer__question", "value", Cast("levels", TextField()), "comment"
    ):
        said = tuple(comments.get((review_id, answer_id), ()))
        marks[review_id].append(PinnedPeerMark(question_id, value, parsed(levels), comment, said))

    pinned: dict[int | None, list[PinnedReview]] = defaultdict(list)
    for pk, submission_id, public_id in reviews.order_by("pk").values_list("pk", "submission", "public_id"):
        pinned[submission_id].append(PinnedReview(public_id, tuple(marks[pk])))
    return pinned
