"""What a release would do, for the instructor to see first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from operator import attrgetter

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.grade import Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.releasing.open_matters import OpenMatter, open_matters
from peerassess.grades.releasing.pinned import PinnedGrade, PinnedResult
from peerassess.grades.releasing.pinning import pinned_result, results_to_pin, results_with

# What a released grade has in columns of its own, beside its result.
FIGURES = ("author", "grader", "final", "points", "is_excused")


@dataclass(frozen=True)
class GradeChange:
    result: PinnedResult
    before: ReleasedGrade | None

    @property
    def grade(self) -> PinnedGrade:
        return self.result.grade

    @property
    def moves_grade(self) -> bool:
        """False where only the feedback or the explanation differs."""
        return self.before is None or differs(self.grade, self.before)


@dataclass(frozen=True)
class ReleasePreview:
    grades: dict[int, PinnedGrade]
    changes: list[GradeChange]
    held_back: dict[int, list[OpenMatter]] = field(default_factory=dict)  # Their changes are left out.

    @property
    def fingerprint(self) -> str:
        """Equal for two previews only if they would show students the very same."""
        return sha256("".join(sorted(change.result.digest for change in self.changes)).encode()).hexdigest()


def preview_release(assignment: Assignment, member: Membership | None = None) -> ReleasePreview:
    results = results_to_pin(assignment, [member] if member else None)
    current = assignment.released_grades.current().defer("result")
    return _compared(results, current.filter(member=member) if member else current)


def preview_among(assignment: Assignment, grades: Mapping[int, Grade]) -> ReleasePreview:
    """For the students whose `grades` these are. It reads nobody else's feedback."""
    current = assignment.released_grades.current().defer("result").filter(member__in=list(grades))
    return _compared(results_with(assignment, grades, list(grades)), current)


def count_moved(assignment: Assignment, grades: Mapping[int, Grade]) -> int:
    """How many of these grades their students do not see. Feedback is not compared."""
    rows = assignment.released_grades.current().values_list("member", *FIGURES)
    seen, figures_of = {row[0]: row[1:] for row in rows}, attrgetter(*FIGURES)
    return sum(seen.get(pk) != figures_of(grade) for pk, grade in grades.items())


def _compared(results: dict[int, PinnedResult], current: Iterable[ReleasedGrade]) -> ReleasePreview:
    pinned = {each.member_id: each for each in current}
    in_doubt = [each.pk for pk, each in pinned.items() if pk in results and each.digest != results[pk].digest]
    outdated = {
        each.member_id
        for each in ReleasedGrade.objects.only("member", "result").in_bulk(in_doubt).values()
        if not pinned_result(each).still_holds(results[each.member_id])
    }
    changes = [
        GradeChange(result, pinned.get(pk))
        for pk, result in results.items()
        if pk in outdated or pk not in pinned
    ]
    return ReleasePreview({pk: result.grade for pk, result in results.items()}, changes)


def holding_back(assignment: Assignment, preview: ReleasePreview) -> ReleasePreview:
    """The same, without the students who have something open."""
    held = open_matters(assignment, {change.grade.member_id: change.grade for change in preview.changes})
    ready = [change for change in preview.changes if change.grade.member_id not in held]
    return ReleasePreview(preview.grades, ready, held)


def differs(grade: Grade | PinnedGrade, released: ReleasedGrade) -> bool:
    return any(getattr(grade, name) != getattr(released, name) for name in FIGURES)
