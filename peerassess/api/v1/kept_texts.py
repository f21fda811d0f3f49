from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from peerassess.api.fields import IdField, Shape
from peerassess.api.operations import ASSIGNMENT, MINE, operation, route
from peerassess.api.v1.my_work import ReceiptSerializer
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF, STUDENTS
from peerassess.courses.models import Membership
from peerassess.rules import in_assignment
from peerassess.submissions import handing_in
from peerassess.submissions.models import KeptText, Version


class KeptAnswerSerializer(Shape):
    question = IdField()
    text = serializers.CharField()


class KeptTextSerializer(Shape):
    id = IdField()
    member = IdField(source="member_id")
    reason = serializers.ChoiceField(KeptText.Reason.choices)
    saved_at = serializers.DateTimeField()
    answers = KeptAnswerSerializer(many=True)
    change_note = serializers.CharField(help_text="Empty unless it is a revision.")


@operation(in_assignment(STUDENTS), lists=KeptTextSerializer)
def list_own_kept_texts(student: Membership, assignment: Assignment) -> QuerySet[KeptText]:
    """What you wrote that does not count: it came too late, or stayed with a team that you left."""
    return assignment.kept_texts.filter(member=student)


@operation(in_assignment(STAFF), lists=KeptTextSerializer)
def list_kept_texts(staff: Membership, assignment: Assignment) -> QuerySet[KeptText]:
    """What came too late to count, and the drafts that accepting such a text replaced."""
    return assignment.kept_texts.acceptable()


@operation(in_assignment(STAFF), gives=ReceiptSerializer, status=201)
def accept_kept_text(staff: Membership, assignment: Assignment, text_id: int) -> Version:
    """It counts as handed in when it arrived, with the draft's files, and is final."""
    kept = get_object_or_404(assignment.kept_texts.acceptable(), pk=text_id)
    return handing_in.accept_kept_text(staff, assignment, kept.pk)


urlpatterns = [
    route(f"{MINE}kept-texts/", get=list_own_kept_texts),
    route(f"{ASSIGNMENT}kept-texts/", get=list_kept_texts),
    route(f"{ASSIGNMENT}kept-texts/<int:text_id>/accept/", post=accept_kept_text),
]
