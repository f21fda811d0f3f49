from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.submissions.models import Answer, Submission


def own_submission(member: Membership, assignment: Assignment) -> Submission | None:
    return assignment.submissions.filter(
        authorships__assignment=assignment, authorships__member=member
    ).first()


def access_answer(assignment: Assignment, answer_id: int) -> Answer:
    """Any answer of an assignment, for its staff."""
    answers = Answer.objects.select_related("submission", "question")
    return get_object_or_404(answers, question__assignment=assignment, pk=answer_id)
