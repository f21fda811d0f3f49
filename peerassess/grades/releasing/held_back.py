"""The students whom a release has held back, and who have had none since."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import Grade
from peerassess.grades.models import Release, ReleasedGrade
from peerassess.grades.releasing.open_matters import OpenMatter, open_matters
from peerassess.grades.releasing.preview import preview_among


@dataclass(frozen=True)
class HeldStudent:
    student: Membership
    matters: list[OpenMatter]  # As they stand now. With none, they are ready to be released.


def held_students(assignment: Assignment, grades: Mapping[int, Grade] | None = None) -> list[HeldStudent]:
    """By name. Pass the class's `grades` if they are at hand."""
    release = assignment.releases.filter(member=None, state=Release.State.FINISHED).order_by("pk").last()
    if not (release and release.held_back):
        return []
    grades = grades or grades_of(assignment)
    preview = preview_among(assignment, {pk: grades[pk] for pk in release.held_back if pk in grades})
    # An appeal's release has no fingerprint. It amends what they saw, and brings nothing that was held back.
    since = assignment.releases.filter(pk__gt=release.pk, state=Release.State.FINISHED).exclude(
        fingerprint=""
    )
    released = set(ReleasedGrade.objects.filter(release__in=since).values_list("member", flat=True))
    waiting = {
        each.grade.member_id: each.grade for each in preview.changes if each.grade.member_id not in released
    }
    return named(waiting, open_matters(assignment, waiting))


def named(members: Iterable[int], matters: dict[int, list[OpenMatter]]) -> list[HeldStudent]:
    students = sorted(
        Membership.objects.in_bulk(list(members)).values(), key=lambda each: (each.name, each.pk)
    )
    return [HeldStudent(each, matters.get(each.pk, [])) for each in students]


def count_without_result(assignments: Iterable[Assignment]) -> dict[int, int]:
    """By assignment id, how many were held back and still see nothing. It works out no grade."""
    releases = Release.objects.filter(
        assignment__in=assignments, holds_back=True, state=Release.State.FINISHED
    )
    held = {
        (pk, member) for pk, members in releases.values_list("assignment", "held_back") for member in members
    }
    if not held:
        return {}
    concerned = {pk for pk, _member in held}
    roster = Membership.objects.students().filter(course__assignments__in=concerned)
    shown = ReleasedGrade.objects.current().filter(assignment__in=concerned)
    held &= set(roster.values_list("course__assignments", "pk"))
    return Counter(pk for pk, _member in held - set(shown.values_list("assignment", "member")))
