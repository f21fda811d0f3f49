"""Grades as they stand now, in the same few queries for one student or ten thousand."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Avg, Count, Exists, F, FloatField, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Cast

from peerassess import clock
from peerassess.assignments.deadlines import Calendar
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment, Excusal, Question
from peerassess.assignments.timeline import Timeline
from peerassess.courses.models import Membership
from peerassess.fields import MAX_SCORE
from peerassess.grades.grade import ZERO, Grade, GradeExplanation, NoGradeReason, Overridden, QuestionGrade
from peerassess.grades.helpfulness import ReviewerHelpfulness, helpfulness_table
from peerassess.grades.models import GradeComponent, Override
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.allocation.quota import progress_table
from peerassess.reviews.models import Review, StaffScore
from peerassess.reviews.staff_scores import effective_scores
from peerassess.runs.models import AnswerResult, GraderResult, Run, RunKind
from peerassess.submissions.models import Answer, Authorship, Submission
from peerassess.submissions.timing import lateness_by_submission

Members = QuerySet[Membership] | Collection[Membership]
Cell = tuple[int, int]  # The ids of an assignment and a member.


class _RunGrade(NamedTuple):
    """What a grade needs of an `AnswerResult`. A class has thousands, and models are slow to make."""

    answer_id: int
    grade: float
    reviews: int
    mean: float | None
    for_text: float
    for_scale: float
    is_estimate: bool
    is_staff_scored: bool


def grades_of(assignment: Assignment, members: Members | None = None) -> dict[int, Grade]:
    """By member id, for a queryset or a short list of students, or else the whole roster."""
    if members is None:
        members = assignment.course.members.students()
    return {grade.member_id: grade for grade in grade_table([assignment], members).values()}


def grade_table(assignments: Sequence[Assignment], members: Members) -> dict[Cell, Grade]:
    students, cells = list(members), Q(assignment__in=assignments, member__in=members)
    runs = Run.objects.current_ids([each for each in assignments if each.is_peer_graded], RunKind.GRADING)
    work = Authorship.objects.filter(cells, submission__in=Submission.objects.in_pool())
    submission_of = {row[:2]: row[2] for row in work.values_list("assignment", "member", "submission")}
    answers = Answer.objects.filter(submission__in=work.values("submission"))
    answer_grades = _answer_grades(assignments, runs, answers)
    calendar, at = Calendar.of(assignments), clock.now()
    late = lateness_by_submission(*assignments)
    progress = progress_table(assignments, students, calendar.deadlines)
    accuracy = _accuracy(runs, members)
    assumed = _assumed_accuracy(assignments, runs, members)
    helpfulness = helpfulness_table(assignments)
    teams = rated_teams(assignments, members)
    factors = {(team.work.pk, pk): factor for team in teams for pk, factor in team.factors.items()}
    overrides = _overrides(cells)
    excused = set(Excusal.objects.filter(cells).values_list("assignment", "member"))

    def grade_of(assignment: Assignment, student: Membership) -> Grade:
        cell, deadlines = (assignment.pk, student.pk), calendar.deadlines(assignment, student)
        submission_id, reviews = submission_of.get(cell), progress[cell]
        timeline = Timeline(assignment, deadlines, at)
        may_hand_in = timeline.can_hand_in or not timeline.has_opened
        helpful = helpfulness.get(cell) or ReviewerHelpfulness()
        grade = Grade(
            member_id=student.pk,
            points_possible=to_hundredths(assignment.points),
            submission_id=submission_id,
            answers=answer_grades(assignment, submission_id) if submission_id else (),
            is_working=submission_id is None and may_hand_in,
            late_penalty=late[submission_id].penalty if submission_id in late else 0,
            grader_weight=assignment.grader_weight if reviews.required else 0,
            teammate_factor=factors.get((submission_id, student.pk)) if submission_id else None,
            accuracy=accuracy.get(cell, assumed.get(cell)),
            is_accuracy_assumed=cell in assumed and cell not in accuracy,
            helpfulness_weight=assignment.helpfulness_weight if assignment.counts_helpfulness else 0,
            helpfulness=helpful.value,
            reviews_rated=helpful.reviews_rated,
            reviews_without_words=helpful.reviews_without_words,
            reviews_done=reviews.done,
            reviews_required=reviews.required,
            is_reviewing=not timeline.is_over and reviews.left > 0,
            overrides=overrides[cell],
            is_excused=cell in excused,
        )
        return _for_taking_part(grade, assignment) if assignment.is_feedback_only else grade

    return {(each.pk, student.pk): grade_of(each, student) for each in assignments for student in students}


def _for_taking_part(grade: Grade, assignment: Assignment) -> Grade:
    """Whoever hands in and reviews gets it all. With no release to decide on missing work, that earns 0."""
    if not assignment.gives_credit:
        return Grade(grade.member_id, grade.points_possible, grade.submission_id, is_ungraded=True)
    full = to_hundredths(MAX_SCORE)
    credit = None if grade.is_working else full if grade.submission_id else ZERO
    return replace(grade, answers=(), credit=credit, accuracy=full, is_accuracy_assumed=False)


def explained(result: AnswerResult | _RunGrade) -> GradeExplanation | None:
    """None for an estimate, which no review supports."""
    if result.is_estimate or result.mean is None:
        return None
    peers, text, scale = map(to_hundredths, (result.mean, result.for_text, result.for_scale))
    # What rounding leaves over goes to the graders' part, so that the points add up as shown.
    graders = to_hundredths(result.grade) - peers - text - scale
    return GradeExplanation(result.reviews, peers, graders, text, scale)


def _answer_grades(
    assignments: Sequence[Assignment], runs: list[int], answers: QuerySet[Answer]
) -> Callable[[Assignment, int], tuple[QuestionGrade, ...]]:
    """A look-up of a submission's grades, one for each question of its assignment."""
    staff = effective_scores(StaffScore.objects.filter(answer__in=answers))
    rows = AnswerResult.objects.filter(run__in=runs, answer__in=answers).values_list(*_RunGrade._fields)
    results = {row[0]: _RunGrade._make(row) for row in rows}
    questions: dict[int, list[Question]] = defaultdict(list)
    for question in Question.objects.filter(assignment__in=assignments).only(
        "assignment", "weight", "points"
    ):
        questions[question.assignment_id].append(question)
    answer_ids = {row[:2]: row[2] for row in answers.values_list("submission", "question", "pk")}

    def graded(question: Question, submission_id: int) -> QuestionGrade:
        pk = answer_ids.get((submission_id, question.pk))
        which = (question.pk, question.weight, pk)
        if pk is None:
            return QuestionGrade(*which, missing=NoGradeReason.UNANSWERED)
        if pk in staff:
            return QuestionGrade(*which, staff[pk], out_of=question.points)
        # A run's grade must not outlive a withdrawn staff score that it rests on.
        if pk not in results or results[pk].is_staff_scored:
            return QuestionGrade(*which, missing=NoGradeReason.UNSCORED)
        if explanation := explained(results[pk]):
            return QuestionGrade(*which, to_hundredths(results[pk].grade), explanation)
        return QuestionGrade(*which, missing=NoGradeReason.UNCONFIRMED)

    return lambda assignment, work: tuple(graded(question, work) for question in questions[assignment.pk])


def _accuracy(runs: list[int], members: Members) -> dict[Cell, Decimal]:
    """The weighted mean of a grader's grades over the questions that they reviewed."""
    weight = Cast("question__weight", FloatField())
    rated = GraderResult.objects.filter(run__in=runs, grader__in=members, grade__isnull=False)
    by_cell = rated.values_list("question__assignment", "grader")
    means = by_cell.annotate(accuracy=Sum(F("grade") * weight) / Sum(weight))
    # A database sums in any order, and its last digits must not tip the rounding.
    return {(assignment, grader): to_hundredths(round(mean, 9)) for assignment, grader, mean in means}


def _assumed_accuracy(
    assignments: Sequence[Assignment], runs: list[int], members: Members
) -> dict[Cell, Decimal]:
    """No run can judge reviews of work that was withdrawn. Who wrote no others gets the class's mean."""
    written = Review.objects.done().filter(assignment__in=assignments, grader__in=members)
    not_withdrawn = Count("pk", filter=Q(submission__withdrawn_at=None))
    unjudged = (
        written.values_list("assignment", "grader")
        .annotate(not_withdrawn=not_withdrawn)
        .filter(not_withdrawn=0)
    )
    rated = GraderResult.objects.filter(run__in=runs, grade__isnull=False)
    means = dict(rated.values_list("question__assignment").annotate(Avg("grade")))
    return {(pk, grader): to_hundredths(round(means.get(pk, MAX_SCORE), 9)) for pk, grader, _ in unjudged}


def _overrides(cells: Q) -> dict[Cell, dict[GradeComponent, Overridden]]:
    overrides: dict[Cell, dict[GradeComponent, Overridden]] = defaultdict(dict)
    work = Authorship.objects.filter(assignment=OuterRef("assignment"), member=OuterRef("member"))
    for each in Override.objects.filter(cells).exclude(Exists(work), is_for_missing_work=True):
        overrides[each.assignment_id, each.member_id][GradeComponent(each.part)] = Overridden(
            each.value, each.reason
        )
    return overrides
