"""Grades as they stand now, in the same few queries for one student or ten thousand."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal

from django.db.models import F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast

from peerassess.assignments.deadlines import Phase, deadlines_by_member, phase_of
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.grade import AnswerGrade, Explanation, Grade, Missing, Overridden
from peerassess.grades.models import Part
from peerassess.reviews.models import StaffScore
from peerassess.reviews.progress import progress_by_member
from peerassess.reviews.staff_scores import standing_scores
from peerassess.runs.models import AnswerResult, Kind, Run
from peerassess.submissions.models import Answer, Submission
from peerassess.submissions.timing import can_hand_in, lateness_by_submission

Members = QuerySet[Membership] | Collection[Membership]


def grades_of(assignment: Assignment, members: Members | None = None) -> dict[int, Grade]:
    """By member id, for a queryset or a short list of students, or else the whole roster."""
    if members is None:
        members = assignment.course.members.students()
    students = list(members)
    run = Run.objects.current(assignment, Kind.GRADING) if assignment.is_peer_reviewed else None
    work = assignment.authorships.filter(member__in=members, submission__in=Submission.objects.in_pool())
    submission_of = dict(work.values_list("member_id", "submission_id"))
    answers = _answer_grades(assignment, run, Answer.objects.filter(submission__in=work.values("submission")))
    deadlines = deadlines_by_member(assignment, students)
    late = lateness_by_submission(assignment)
    progress = progress_by_member(assignment, students)
    accuracy = _accuracy(run, members) if run else {}
    overrides = _overrides(assignment, members)
    excused = set(assignment.excusals.filter(member__in=members).values_list("member_id", flat=True))

    def grade_of(pk: int) -> Grade:
        submission_id, reviews = submission_of.get(pk), progress[pk]
        phase = phase_of(assignment, deadlines[pk])
        has_time = phase not in (Phase.GRADING, Phase.RELEASED)
        may_hand_in = phase == Phase.DRAFT or can_hand_in(assignment, deadlines[pk], None)
        return Grade(
            member_id=pk,
            points_possible=to_hundredths(assignment.points),
            submission_id=submission_id,
            answers=answers[submission_id] if submission_id else (),
            is_working=submission_id is None and may_hand_in,
            late_penalty=late[submission_id].penalty if submission_id in late else 0,
            grader_weight=assignment.grader_weight if reviews.required else 0,
            accuracy=accuracy.get(pk),
            reviews_done=reviews.done,
            reviews_required=reviews.required,
            is_reviewing=has_time and reviews.left > 0,
            overrides=overrides[pk],
            is_excused=pk in excused,
        )

    return {student.pk: grade_of(student.pk) for student in students}


def explained(result: AnswerResult) -> Explanation | None:
    """None for an estimate, which no review supports."""
    if result.is_estimate or result.mean is None:
        return None
    peers, text, scale = map(to_hundredths, (result.mean, result.for_text, result.for_scale))
    # What rounding leaves over goes to the graders' part, so that the points add up as shown.
    graders = to_hundredths(result.grade) - peers - text - scale
    return Explanation(result.reviews, peers, graders, text, scale)


def _answer_grades(
    assignment: Assignment, run: Run | None, answers: QuerySet[Answer]
) -> dict[int, tuple[AnswerGrade, ...]]:
    """By submission id, one for each question of the assignment."""
    staff = standing_scores(StaffScore.objects.filter(answer__in=answers))
    results = {each.answer_id: each for each in run.answer_results.filter(answer__in=answers)} if run else {}
    weights = dict(assignment.questions.values_list("pk", "weight"))
    answer_ids: dict[int, dict[int, int]] = defaultdict(dict)
    for submission_id, question_id, pk in answers.values_list("submission_id", "question_id", "pk"):
        answer_ids[submission_id][question_id] = pk

    def graded(question_id: int, pk: int | None) -> AnswerGrade:
        which = (question_id, weights[question_id], pk)
        if pk is None:
            return AnswerGrade(*which, missing=Missing.UNANSWERED)
        if pk in staff:
            return AnswerGrade(*which, staff[pk])
        # A run's grade must not outlive a withdrawn staff score that it rests on.
        if pk not in results or results[pk].is_staff_scored:
            return AnswerGrade(*which, missing=Missing.UNSCORED)
        if explanation := explained(results[pk]):
            return AnswerGrade(*which, to_hundredths(results[pk].grade), explanation)
        return AnswerGrade(*which, missing=Missing.UNCONFIRMED)

    return defaultdict(
        lambda: tuple(graded(question_id, None) for question_id in weights),
        {
            submission_id: tuple(graded(question_id, ids.get(question_id)) for question_id in weights)
            for submission_id, ids in answer_ids.items()
        },
    )


def _accuracy(run: Run, members: Members) -> dict[int, Decimal]:
    """By grader, the weighted mean of the run's grades over the questions that they reviewed."""
    weight = Cast("question__weight", FloatField())
    rated = run.grader_results.filter(grader__in=members, grade__isnull=False).values_list("grader")
    means = rated.annotate(accuracy=Sum(F("grade") * weight) / Sum(weight))
    # A database sums in any order, and its last digits must not tip the rounding.
    return {grader_id: to_hundredths(round(accuracy, 9)) for grader_id, accuracy in means}


def _overrides(assignment: Assignment, members: Members) -> dict[int, dict[Part, Overridden]]:
    overrides: dict[int, dict[Part, Overridden]] = defaultdict(dict)
    overtaken = Q(is_for_missing_work=True, member__in=assignment.authorships.values("member"))
    for each in assignment.overrides.filter(member__in=members).exclude(overtaken):
        overrides[each.member_id][Part(each.part)] = Overridden(each.value, each.reason)
    return overrides
