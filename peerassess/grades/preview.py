"""What a release would do, for the instructor to see first."""

from dataclasses import dataclass
from hashlib import sha256

from django.db.models import Sum

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.grade import Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.sheets import Sheet, sheets_of
from peerassess.reviews.models import Score, StaffScore
from peerassess.runs.models import Run


@dataclass(frozen=True)
class Change:
    sheet: Sheet
    before: ReleasedGrade | None

    @property
    def grade(self) -> Grade:
        return self.sheet.grade

    @property
    def moves_grade(self) -> bool:
        """False where only the feedback or the explanation differs."""
        return self.before is None or differs(self.grade, self.before)


@dataclass(frozen=True)
class Preview:
    grades: dict[int, Grade]
    changes: list[Change]

    @property
    def fingerprint(self) -> str:
        """Equal for two previews only if they would show students the very same."""
        return sha256("".join(sorted(change.sheet.digest for change in self.changes)).encode()).hexdigest()


def preview_release(assignment: Assignment, member: Membership | None = None) -> Preview:
    sheets = sheets_of(assignment, [member] if member else None)
    current = assignment.released_grades.current().defer("sheet")
    pinned = {each.member_id: each for each in (current.filter(member=member) if member else current)}
    changes = [
        Change(sheet, pinned.get(pk))
        for pk, sheet in sheets.items()
        if pk not in pinned or pinned[pk].digest != sheet.digest
    ]
    return Preview({pk: sheet.grade for pk, sheet in sheets.items()}, changes)


def differs(grade: Grade, released: ReleasedGrade) -> bool:
    names = ("author", "grader", "final", "points", "is_excused")
    return any(getattr(grade, name) != getattr(released, name) for name in names)


def is_outdated(run: Run) -> bool:
    """Whether reviews, or the staff scores that calibrate it, have changed since the run read them."""
    scores = Score.objects.counted().filter(
        review__assignment=run.assignment_id, answer__submission__withdrawn_at=None
    )
    by_hand = StaffScore.objects.filter(
        answer__question__assignment=run.assignment_id, origin=StaffScore.Origin.HAND
    )
    return (
        scores.filter(review__finished_at__gt=run.snapshot_at).exists()
        or by_hand.filter(scored_at__gt=run.snapshot_at).exists()
        or run.answer_results.filter(is_staff_scored=True)
        .exclude(answer__in=by_hand.values("answer"))
        .exists()
        or scores.count() != run.answer_results.aggregate(read=Sum("reviews", default=0))["read"]
    )
