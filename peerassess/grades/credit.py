"""Credit for taking part in a round without grades. Students see it as it stands, with no release."""

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import Grade


def credit_of(student: Membership, assignment: Assignment) -> Grade | None:
    if not (assignment.is_feedback_only and assignment.gives_credit):
        return None
    return grades_of(assignment, [student])[student.pk]
