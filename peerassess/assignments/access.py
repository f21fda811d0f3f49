from django.db.models import QuerySet, Value
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from peerassess.accounts.models import User
from peerassess.assignments.deadlines import Phase, phase_of
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.access import Roles, access_membership
from peerassess.courses.models import Membership
from peerassess.prepared import Prepared


def visible_assignments(member: Membership) -> QuerySet[Assignment]:
    assignments = member.course.assignments.all()
    if member.is_staff:
        return assignments
    return assignments.filter(published_at__isnull=False, opens_at__lte=timezone.now())


@Prepared
def _assignment(public_id: Value) -> QuerySet[Assignment]:
    return Assignment.objects.filter(public_id=public_id).select_related("course").order_by()


def access_assignment(user: User, public_id: str, roles: Roles) -> tuple[Membership, Assignment]:
    assignment = _assignment.first(public_id)
    if assignment is None:
        raise Http404
    member = access_membership(user, assignment.course, roles)
    if not member.is_staff and phase_of(assignment) == Phase.DRAFT:
        raise Http404
    return member, assignment


def access_question(assignment: Assignment, question_id: int) -> Question:
    return get_object_or_404(assignment.questions, pk=question_id)
