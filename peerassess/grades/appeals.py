"""Appeals against a released grade.

Instructors decide them, because the result is a release: it reaches the student at once. It amends what
was pinned and nothing more, so no later run or override slips out with it, and its score calibrates no run.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from msgspec import structs

from peerassess import clock
from peerassess.assignments.deadlines import days_later
from peerassess.assignments.items import ItemRubric
from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Membership
from peerassess.grades.models import Appeal, GradeComponent, ReleasedGrade
from peerassess.grades.overrides import override_grade, remove_override, require_instructor, sharing, written
from peerassess.grades.releasing.pinned import PinnedGrade, PinnedOverride, PinnedResult
from peerassess.grades.releasing.pinning import pinned_feedback, pinned_result, regraded, released_grade
from peerassess.grades.releasing.preview import GradeChange
from peerassess.grades.releasing.publishing import result_url, show_on_appeal
from peerassess.grades.releasing.releases import open_release
from peerassess.refusals import Conflict, Refused, refusing_duplicate
from peerassess.reviews.staff_scores import Origin, score_answer


def appeal_deadline(assignment: Assignment, released: ReleasedGrade) -> datetime | None:
    if not assignment.appeal_days:
        return None
    return days_later(released.graded_at, assignment.appeal_days, assignment.course)


def appeals_of(assignment: Assignment, student: Membership) -> QuerySet[Appeal]:
    """Their own, and their teammates' about the work that they share."""
    shared = assignment.authorships.filter(member=student).values("submission")
    return assignment.appeals.filter(Q(member=student) | Q(answer__submission__in=shared))


def open_appeals(assignment: Assignment) -> QuerySet[Appeal]:
    return assignment.appeals.filter(outcome="", member__status=Membership.Status.ACTIVE)


def appealable(assignment: Assignment, released: ReleasedGrade) -> list[int | None]:
    """Question ids, and None for all else. Each can be appealed once for each grade that is released."""
    deadline = appeal_deadline(assignment, released)
    if deadline is None or clock.now() > deadline:
        return []
    spent = appeals_of(assignment, released.member).filter(
        Q(outcome="") | Q(raised_at__gte=released.graded_at)
    )
    taken = set(spent.values_list("answer__question", flat=True))
    answered = [each.question_id for each in pinned_result(released).grade.answers if each.answer_id]
    asked = set(assignment.questions.values_list("pk", flat=True))
    return [subject for subject in [*filter(asked.__contains__, answered), None] if subject not in taken]


def raise_appeal(student: Membership, assignment: Assignment, question_id: int | None, reason: str) -> Appeal:
    released = released_grade(assignment, student)
    if released is None:
        raise Refused(_("You can appeal once your grade has been released."))
    deadline = appeal_deadline(assignment, released)
    if deadline is None:
        raise Refused(_("Grades for this assignment cannot be appealed."))
    if clock.now() > deadline:
        raise Refused(_("The time to appeal has passed."))
    answer_ids = {each.question_id: each.answer_id for each in pinned_result(released).grade.answers}
    if question_id is not None and not answer_ids.get(question_id):
        raise Refused(_("Your grade does not include an answer to that question."))
    already = _("That has already been appealed.")
    if question_id not in appealable(assignment, released):
        raise Conflict(already)
    answer_id = None if question_id is None else answer_ids[question_id]
    with refusing_duplicate(already):
        return assignment.appeals.create(member=student, answer_id=answer_id, reason=written(reason))


@transaction.atomic
def uphold_grade(instructor: Membership, appeal: Appeal, reply: str) -> None:
    _decide(instructor, appeal, Appeal.Outcome.UPHELD, reply)


@transaction.atomic
def rescore_on_appeal(
    instructor: Membership, appeal: Appeal, mark: Mark, reply: str, *, lifts_overrides: bool = False
) -> None:
    """A new score for the answer, and so for all its authors."""
    answer = appeal.answer
    if answer is None:
        raise Refused(_("This appeal is not about an answer."))
    _decide(instructor, appeal, Appeal.Outcome.CHANGED, reply)
    score_answer(instructor, answer, mark, Origin.APPEAL)
    new = pinned_feedback(answer.pk, mark, ItemRubric.of(answer.question))
    said = [new] if new.says_anything else []

    def rescored(result: PinnedResult) -> PinnedResult:
        scored = partial(
            structs.replace, value=mark.value, explanation=None, missing=None, out_of=answer.question.points
        )
        answers = tuple(
            scored(each) if each.answer_id == answer.pk else each for each in result.grade.answers
        )
        feedback = [each for each in result.feedback if each.answer_id != answer.pk] + said
        feedback.sort(key=lambda each: each.answer_id)
        return structs.replace(regraded(result, answers=answers), feedback=tuple(feedback))

    _amend(instructor, appeal, GradeComponent.AUTHOR, rescored, lifts_overrides)


@transaction.atomic
def override_on_appeal(
    instructor: Membership,
    appeal: Appeal,
    component: GradeComponent,
    value: Decimal,
    reply: str,
    *,
    lifts_overrides: bool = False,
) -> None:
    assignment, reason = appeal.assignment, _("Decided on appeal.")
    _decide(instructor, appeal, Appeal.Outcome.CHANGED, reply)
    override_grade(instructor, assignment, appeal.member, component, value, reason)
    new = PinnedOverride(assignment.overrides.get(member=appeal.member, part=component).value, reason)

    def overridden(result: PinnedResult) -> PinnedResult:
        return regraded(result, overrides=result.grade.overrides | {component: new})

    _amend(instructor, appeal, component, overridden, lifts_overrides)


def overrides_in_the_way(
    appeal: Appeal, grade: PinnedGrade, component: GradeComponent
) -> list[GradeComponent]:
    """Those that would keep a new score, or a new grade for this component, from reaching the final grade."""
    author, final = GradeComponent.AUTHOR, GradeComponent.FINAL
    above = [author, final] if appeal.answer_id else [] if component == final else [final]
    return [each for each in above if each in grade.overrides]


def _decide(instructor: Membership, appeal: Appeal, outcome: Appeal.Outcome, reply: str) -> None:
    assignment = appeal.assignment
    require_instructor(instructor, assignment)
    decision = {"outcome": outcome, "reply": written(reply), "decided_by": instructor}
    if not Appeal.objects.filter(pk=appeal.pk, outcome="").update(**decision, decided_at=timezone.now()):
        raise Conflict(_("This appeal has already been decided."))
    action = gettext_noop("decided an appeal")
    log.record(instructor, action, about=assignment, subject_id=appeal.member_id, after=outcome)
    subject = _("%(assignment)s: the appeal has been decided") % {"assignment": assignment}
    body = _("You can read the decision and the reply here:\n\n%(link)s") % {"link": result_url(assignment)}
    component = GradeComponent.AUTHOR if appeal.answer_id else GradeComponent.FINAL
    with_result = assignment.released_grades.current().values("member")  # A teammate may be held back.
    students = sharing(assignment, appeal.member, component).filter(pk__in=with_result).select_related("user")
    queue_letters(Letter(f"appeal:{appeal.pk}:{each.pk}", each, subject, body) for each in students)


def _amend(
    instructor: Membership,
    appeal: Appeal,
    component: GradeComponent,
    amended: Callable[[PinnedResult], PinnedResult],
    lifts_overrides: bool,
) -> None:
    assignment = appeal.assignment
    release = open_release(instructor, assignment, appeal.member)
    pinned = assignment.released_grades.current().filter(
        member__in=sharing(assignment, appeal.member, component)
    )
    changes = [GradeChange(amended(pinned_result(each)), each) for each in pinned]
    own = next((change for change in changes if change.grade.member_id == appeal.member_id), None)
    if own is None:
        raise Refused(_("This student has left the course."))
    if lifts_overrides:
        for lifted in overrides_in_the_way(appeal, own.grade, component):
            remove_override(instructor, assignment, appeal.member, lifted)
            is_shared = lifted == GradeComponent.AUTHOR
            changes = [_without(lifted, c) if is_shared or c.before == own.before else c for c in changes]
    if all(each.grade.is_excused for each in changes):
        raise Refused(
            _(
                "This student is excused, so they have no grade to change. Stop excusing them and release "
                "their grade first."
            )
        )
    if all(overrides_in_the_way(appeal, each.grade, component) for each in changes):
        raise Refused(
            _(
                "This student's grade is overridden, so the change would have no effect. Remove the "
                "override, or uphold the grade."
            )
        )
    if all(
        each.before and _numbers(each.grade) == _numbers(pinned_result(each.before).grade) for each in changes
    ):
        raise Refused(_("That is the grade that the student already has. Uphold it, or choose another."))
    show_on_appeal(release, changes)


def _without(lifted: GradeComponent, change: GradeChange) -> GradeChange:
    overrides = {component: each for component, each in change.grade.overrides.items() if component != lifted}
    return replace(change, result=regraded(change.result, overrides=overrides))


def _numbers(grade: PinnedGrade) -> list[Decimal | None]:
    return [grade.author, grade.grader, grade.final, *(answer.value for answer in grade.answers)]
