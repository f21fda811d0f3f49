"""What a release would do, for the instructor to see first."""

from dataclasses import dataclass, field
from hashlib import sha256

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.grade import Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.releasing.open_matters import OpenMatter, open_matters
from peerassess.grades.releasing.pinned import PinnedGrade, PinnedResult
from peerassess.grades.releasing.pinning import pinned_result, results_to_pin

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
    pinned = {each.member_id: each for each in (current.filter(member=member) if member else current)}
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
