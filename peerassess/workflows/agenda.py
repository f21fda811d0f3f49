"""What a student has to do, across their courses."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.db.models import Q
from django.utils import timezone

from peerassess.assignments.deadlines import Deadlines, Phase, class_deadlines, deadlines_for, phase_of
from peerassess.assignments.models import Assignment, Extension
from peerassess.courses.models import Membership
from peerassess.grades.models import Excusal, ReleasedGrade
from peerassess.reviews.gate import barrier
from peerassess.reviews.progress import Progress, progress_for
from peerassess.submissions.drafts import unsent_drafts
from peerassess.submissions.models import Authorship, Submission
from peerassess.submissions.timing import can_hand_in


class Step(StrEnum):
    WRITE = "write"
    WRITE_LATE = "write-late"
    HAND_IN_CHANGES = "hand-in-changes"
    REVIEW = "review"
    HANDED_IN = "handed-in"
    MISSED = "missed"
    WAIT = "wait"
    GRADED = "graded"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Item:
    assignment: Assignment
    step: Step
    due: datetime | None = None  # Only while there is something to do.
    deadlines: Deadlines | None = None
    has_draft: bool = False
    reviews: Progress | None = None


def agenda_of(memberships: Sequence[Membership]) -> tuple[list[Item], list[Item]]:
    """What is due, soonest first, and everything else, latest first.

    Only an assignment with an extension, or one that is being reviewed, costs queries of its own.
    """
    members = {member.course_id: member for member in memberships}
    teams = [member.team_id for member in memberships if member.team_id]
    assignments = Assignment.objects.filter(
        course__in=members, published_at__isnull=False, opens_at__lte=timezone.now()
    ).defer("instructions")
    authorships = Authorship.objects.filter(member__in=memberships).select_related("submission")
    submissions = {each.assignment_id: each.submission for each in authorships}
    theirs = Q(member__in=memberships) | Q(team__in=teams)
    drafted = set(unsent_drafts().filter(theirs).values_list("assignment", flat=True))
    extensions = Extension.objects.filter(theirs | Q(member__team__in=teams))
    extended = set(extensions.values_list("assignment", flat=True))
    grades = ReleasedGrade.objects.current().filter(member__in=memberships)
    graded = set(grades.values_list("assignment", flat=True))
    excused = set(Excusal.objects.filter(member__in=memberships).values_list("assignment", flat=True))

    items = []
    for assignment in assignments:
        pk, member = assignment.pk, members[assignment.course_id]
        assignment.course = member.course
        if pk in excused:
            items.append(Item(assignment, Step.EXCUSED))
            continue
        deadlines = deadlines_for(assignment, member) if pk in extended else class_deadlines(assignment)
        submission = submissions.get(pk)
        item = _open_item(member, assignment, deadlines, submission, pk in drafted)
        step = Step.GRADED if pk in graded else Step.WAIT if submission else Step.MISSED
        items.append(item or Item(assignment, step, has_draft=pk in drafted))
    due = sorted((item for item in items if item.due), key=lambda item: item.due or timezone.now())
    return due, [item for item in reversed(items) if not item.due]


def _open_item(
    member: Membership,
    assignment: Assignment,
    deadlines: Deadlines,
    submission: Submission | None,
    has_draft: bool,
) -> Item | None:
    if member.course.archived_at:
        return None
    if can_hand_in(assignment, deadlines, submission):
        if submission and not has_draft:
            return Item(assignment, Step.HANDED_IN, None, deadlines)
        if submission:
            return Item(assignment, Step.HAND_IN_CHANGES, deadlines.submit_by, deadlines, has_draft)
        if timezone.now() > deadlines.closes_at:
            return Item(assignment, Step.WRITE_LATE, deadlines.cut_off, deadlines, has_draft)
        return Item(assignment, Step.WRITE, deadlines.submit_by, deadlines, has_draft)
    if phase_of(assignment, deadlines) == Phase.REVIEWING and not barrier(member, assignment):
        reviews = progress_for(assignment, member)
        if reviews.left:
            return Item(assignment, Step.REVIEW, deadlines.review_by, deadlines, has_draft, reviews)
    return None
