"""What an author may read now of the feedback on their work. Every page and API call asks here."""

from enum import Enum, auto

from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Barrier, class_timeline
from peerassess.courses.models import Membership
from peerassess.grades.releasing.pinning import released_grade
from peerassess.reviews.allocation.eligibility import candidates
from peerassess.reviews.allocation.quota import progress_for
from peerassess.reviews.barriers import barrier
from peerassess.reviews.models import Review
from peerassess.submissions.drafts import work_status_of


class Readable(Enum):
    NOTHING = auto()
    COMMENTS = auto()  # Reviewers' words as they stand, with no score and no level.
    FEEDBACK = auto()  # All that reviewers and staff have given so far, in a round without grades.
    RESULT = auto()  # What their release pinned, grades included.


def readable_by(student: Membership, assignment: Assignment) -> Readable:
    if assignment.is_feedback_only:
        return Readable.FEEDBACK if _has_done_their_reviews(student, assignment) else Readable.NOTHING
    if released_grade(assignment, student):
        return Readable.RESULT
    if assignment.counts_helpfulness and work_status_of(student, assignment).timeline.has_rating_begun:
        return Readable.COMMENTS
    return Readable.NOTHING


def _has_done_their_reviews(student: Membership, assignment: Assignment) -> bool:
    """Or all that they can. Each member of a team writes reviews, so each earns the comments alone."""
    if closed := barrier(student, assignment):
        return closed == Barrier.CLOSED
    if not progress_for(assignment, student).left:
        return True
    if not class_timeline(assignment).is_late:
        return False
    # Work that comes after the class's deadline neither keeps the comments from them nor takes them away.
    had = assignment.reviews.filter(grader=student).exclude(pk__in=Review.objects.unfinished())
    left = candidates(student, assignment, had.values_list("submission", flat=True))
    return not left.filter(final_at__lte=class_deadlines(assignment).closes_at).exists()
