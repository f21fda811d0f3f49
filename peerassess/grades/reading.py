"""What an author may read now of the feedback on their work. Every page and API call asks here."""

from enum import Enum, auto

from django.db.models import Max
from django.db.models.functions import Coalesce

from peerassess import clock
from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Barrier, is_ahead_of_class
from peerassess.courses.models import Membership
from peerassess.grades.releasing.pinning import released_grade
from peerassess.reviews.allocation.eligibility import candidates
from peerassess.reviews.allocation.quota import progress_for
from peerassess.reviews.barriers import barrier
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
    progress = progress_for(assignment, student)
    is_held = assignment.review_holds.filter(grader=student).exists()
    if not progress.left or (is_held and progress.done >= max(1, assignment.reviews_required - 1)):
        return True
    if is_ahead_of_class(assignment):
        return False
    # Work that came after they had reviewed all that there was does not take the comments away again.
    written = assignment.reviews.peer().filter(grader=student)
    last_at = written.aggregate(at=Max(Coalesce("first_finished_at", "finished_at")))["at"] or clock.now()
    had = written.exclude(pk__in=written.unfinished()).values_list("submission", flat=True)
    left = candidates(student, assignment, had)
    return not left.filter(final_at__lte=max(last_at, class_deadlines(assignment).closes_at)).exists()
