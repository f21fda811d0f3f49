"""What instructors decide about a grade. Students see none of it before the next release."""

from decimal import Decimal
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.marks import checked_score
from peerassess.assignments.models import Assignment, Excusal
from peerassess.batches import BATCH_SIZE, upsert
from peerassess.courses import log
from peerassess.courses.models import Event, Membership, Role
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import ZERO, Grade, NoGradeReason
from peerassess.grades.models import GradeComponent, Override
from peerassess.refusals import Refused
from peerassess.reviews.allocation.holding_back import drop_needless_holds
from peerassess.reviews.moderation import checked_reason

OVERRODE = {
    GradeComponent.AUTHOR: gettext_noop("overrode the grade as author"),
    GradeComponent.GRADER: gettext_noop("overrode the grade as reviewer"),
    GradeComponent.FINAL: gettext_noop("overrode the final grade"),
}


@transaction.atomic
def override_grade(
    instructor: Membership,
    assignment: Assignment,
    student: Membership,
    component: GradeComponent,
    value: Decimal,
    reason: str,
) -> None:
    """A team has one grade as authors, so overriding it does so for them all."""
    _check(instructor, assignment, student)
    if not assignment.is_in_gradebook:
        raise Refused(_("This round has no grades, and gives no credit."))
    if component == GradeComponent.GRADER and not assignment.is_peer_reviewed:
        raise Refused(_("Nobody reviews in this assignment, so it has no grade as reviewer."))
    grades = grades_of(assignment, sharing(assignment, student, component))
    before = {member_id: _replaced(grade, component) for member_id, grade in grades.items()}
    _override(instructor, assignment, before, component, checked_score(value), written(reason))


@transaction.atomic
def remove_override(
    instructor: Membership, assignment: Assignment, student: Membership, component: GradeComponent
) -> None:
    _check(instructor, assignment, student)
    members = sharing(assignment, student, component)
    grades = grades_of(assignment, members)
    assignment.overrides.filter(member__in=members, part=component).delete()
    action, about = gettext_noop("removed an override"), f"{assignment} · {component.label}"
    for pk, grade in grades.items():
        if component in grade.overrides:
            before, after = grade.overrides[component].value, getattr(grade, f"computed_{component}")
            log.record(instructor, action, about=about, subject_id=pk, before=before, after=after)


@transaction.atomic
def give_zero_for_missing_work(instructor: Membership, assignment: Assignment) -> int:
    """0 as author for all who handed nothing in, can no longer do so, and are not excused."""
    require_instructor(instructor, assignment)
    grades = grades_of(assignment).values()
    absent = [each.member_id for each in grades if each.missing == NoGradeReason.NOTHING_HANDED_IN]
    before, reason = dict.fromkeys(absent), _("Nothing was handed in.")
    _override(instructor, assignment, before, GradeComponent.AUTHOR, ZERO, reason, is_for_missing_work=True)
    return len(absent)


@transaction.atomic
def set_excused(instructor: Membership, assignment: Assignment, student: Membership, excused: bool) -> None:
    _check(instructor, assignment, student)
    if excused:
        changed = Excusal.objects.get_or_create(assignment=assignment, member=student)[1]
    else:
        changed = assignment.excusals.filter(member=student).delete()[0] > 0
    if changed:
        drop_needless_holds(assignment)
        action = gettext_noop("excused a student") if excused else gettext_noop("stopped excusing a student")
        log.record(instructor, action, about=assignment, subject_id=student.pk)


def sharing(assignment: Assignment, student: Membership, component: GradeComponent) -> QuerySet[Membership]:
    """The students who have this grade in common with this one, who is among them."""
    roster = assignment.course.members.students()
    authorship = (
        assignment.authorships.filter(member=student).first() if component == GradeComponent.AUTHOR else None
    )
    if authorship:
        return roster.filter(authorships__submission=authorship.submission_id)
    return roster.filter(pk=student.pk)


def require_instructor(member: Membership, assignment: Assignment) -> None:
    if not member.is_instructor or member.course_id != assignment.course_id:
        raise Refused(_("Only an instructor of this course can do that."))


def require_student(member: Membership, assignment: Assignment) -> None:
    is_enrolled = member.role == Role.STUDENT and member.status == Membership.Status.ACTIVE
    if not is_enrolled or member.course_id != assignment.course_id:
        raise Refused(_("Only a student on this course's roster has a grade."))


def written(reason: str) -> str:
    if not (reason := checked_reason(reason)):
        raise Refused(_("Write down the reason."))
    return reason


def _check(instructor: Membership, assignment: Assignment, student: Membership) -> None:
    require_instructor(instructor, assignment)
    require_student(student, assignment)


def _replaced(grade: Grade, component: GradeComponent) -> Decimal | None:
    """As authors, it is the team's grade, which each member's factor goes on to multiply."""
    if component == GradeComponent.AUTHOR and grade.team_grade is not None:
        return grade.team_grade
    value: Decimal | None = getattr(grade, component)
    return value


def _override(
    instructor: Membership,
    assignment: Assignment,
    before: dict[int, Decimal | None],
    component: GradeComponent,
    value: Decimal,
    reason: str,
    *,
    is_for_missing_work: bool = False,
) -> None:
    terms = {"value": value, "reason": reason, "is_for_missing_work": is_for_missing_work}
    overrides = (Override(assignment=assignment, member_id=pk, part=component, **terms) for pk in before)
    upsert(Override, overrides, ["assignment", "member", "part"], update=list(terms))
    line = partial(log.entry, instructor, OVERRODE[component], about=assignment, after=value, reason=reason)
    Event.objects.bulk_create((line(subject_id=pk, before=old) for pk, old in before.items()), BATCH_SIZE)
