from typing import Any

from django.http import Http404

from peerassess.api.fields import ModelShape
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.api.revisions import RevisionViewSerializer
from peerassess.api.v1.assignments import AssignmentSerializer
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.revision_view import RevisionView, revision_for_staff
from peerassess.rules import in_assignment
from peerassess.submissions.access import access_answer
from peerassess.workflows import revising


class NewRevisionSerializer(ModelShape):
    class Meta:
        model = Assignment
        fields = ["title", "mode", "opens_at", "submit_by", "review_by", "same_reviewers"]
        extra_kwargs = {name: {"required": False} for name in fields}


@operation(in_assignment(INSTRUCTORS), takes=NewRevisionSerializer, gives=AssignmentSerializer, status=201)
def add_revision(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> Assignment:
    """An unpublished assignment with this one's questions and settings, whose `revises` names this one.

    With an empty body it opens when this one ends, or now if that has passed, and gives a week each to hand
    in and to review. It keeps the mode, except that `feedback` is followed by `peers`.
    """
    return revising.add_revision(instructor, assignment, **data)


@operation(in_assignment(STAFF), gives=RevisionViewSerializer)
def get_earlier_version(staff: Membership, assignment: Assignment, answer_id: int) -> RevisionView:
    """With what was changed since, and the comments on it. Not found unless the assignment is a revision."""
    answer = access_answer(assignment, answer_id)
    if (found := revision_for_staff(answer.submission, only=answer.question_id)) is None:
        raise Http404
    return found


urlpatterns = [
    route(f"{ASSIGNMENT}revision/", post=add_revision),
    route(f"{ASSIGNMENT}answers/<int:answer_id>/earlier/", get=get_earlier_version),
]
