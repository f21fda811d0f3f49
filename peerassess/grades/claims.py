"""Who is grading which answer, so that no two markers get the same."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.models import Claim
from peerassess.refusals import Conflict
from peerassess.submissions.models import Answer

CLAIM_TIME = timedelta(minutes=30)


def claim_first(marker: Membership, assignment: Assignment, answers: QuerySet[Answer]) -> Answer | None:
    """Give up the marker's claims in the assignment, and claim the first of these that is free."""
    release_claims(marker, assignment)
    while answer := answers.exclude(claim__expires_at__gt=timezone.now()).first():
        if _take(marker, answer):
            # Someone may have claimed it, scored it and moved on since it was read.
            if answers.filter(pk=answer.pk).exists():
                return answer
            release_claims(marker, assignment)
    return None


def claim(marker: Membership, answer: Answer) -> None:
    if not _take(marker, answer):
        raise Conflict(_("Someone else is working on that answer."))


def release_claims(marker: Membership, assignment: Assignment) -> None:
    marker.claims.filter(answer__question__assignment=assignment).delete()


def holder_of(answer: Answer) -> Membership | None:
    return Membership.objects.filter(claims__answer=answer, claims__expires_at__gt=timezone.now()).first()


@transaction.atomic
def _take(marker: Membership, answer: Answer) -> bool:
    now = timezone.now()
    terms = {"holder": marker, "expires_at": now + CLAIM_TIME}
    Claim.objects.bulk_create([Claim(answer=answer, **terms)], ignore_conflicts=True)
    return bool(
        Claim.objects.filter(Q(holder=marker) | Q(expires_at__lte=now), answer=answer).update(**terms)
    )
