from django.http import Http404
from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.models import Appeal
from peerassess.grades.reading import Readable, readable_by
from peerassess.grades.releasing.pinning import pinned_result, released_grade
from peerassess.reviews.access import access_received_review
from peerassess.reviews.models import Review


def access_appeal(assignment: Assignment, appeal_id: int) -> Appeal:
    """For the assignment's instructors."""
    return get_object_or_404(assignment.appeals.select_related("member", "answer__question"), pk=appeal_id)


def access_student(staff: Membership, member_id: int) -> Membership:
    return get_object_or_404(staff.course.members.students().select_related("section", "team"), pk=member_id)


def access_readable_review(author: Membership, assignment: Assignment, public_id: str) -> Review:
    """A review of their work that this student may read now, to rate or flag."""
    readable = readable_by(author, assignment)
    if readable == Readable.NOTHING:
        raise Http404
    released = released_grade(assignment, author) if readable == Readable.RESULT else None
    if released and all(each.public_id != public_id for each in pinned_result(released).reviews):
        raise Http404
    return access_received_review(author, assignment, public_id)
