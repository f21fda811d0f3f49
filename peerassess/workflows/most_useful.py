"""Which answer to grade by hand next. It is claimed as in the queue, so no two markers get the same."""

from collections.abc import Collection
from contextlib import suppress

from django.db.models import QuerySet
from django.utils import timezone

from peerassess.assignments.models import Question
from peerassess.courses.models import Membership
from peerassess.grades.queue import claim, release_claims
from peerassess.groups.suggesting import most_useful_first
from peerassess.groups.training import answers_to_train_on
from peerassess.refusals import Conflict
from peerassess.submissions.models import Answer


def claim_most_useful(marker: Membership, question: Question, passed: Collection[int] = ()) -> Answer | None:
    """First those that the encoder waits for, on this question and then on the others."""
    wanted = answers_to_train_on(question.assignment)
    for question_id in sorted(wanted, key=lambda pk: pk != question.pk):
        answers = Answer.objects.filter(pk__in=wanted[question_id]).order_by("pk")
        if answer := claim_first(marker, question, answers.exclude(pk__in=passed)):
            return answer
    return claim_first(marker, question, most_useful_first(question).exclude(pk__in=passed))


def claim_first(marker: Membership, question: Question, answers: QuerySet[Answer]) -> Answer | None:
    """Give up the marker's claims in the assignment, and claim the first of these that is free."""
    release_claims(marker, question.assignment)
    while answer := answers.exclude(claim__expires_at__gt=timezone.now()).first():
        with suppress(Conflict):
            claim(marker, answer)
            # Someone may have claimed it, scored it and moved on since it was read.
            if answers.filter(pk=answer.pk).exists():
                return answer
            release_claims(marker, question.assignment)
    return None
