"""Giving staff scores, and which of them is the effective one when an answer has several."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.items import refuse_if_items_changed
from peerassess.assignments.marks import Mark, freeze_rubrics, to_hundredths
from peerassess.assignments.models import Question
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.models import Event, Membership
from peerassess.refusals import Refused
from peerassess.reviews.models import StaffScore
from peerassess.submissions.models import Answer, Authorship, Submission

Origin = StaffScore.Origin


def effective_scores(scores: QuerySet[StaffScore]) -> dict[int, Decimal]:
    """By answer id: the latest score by an instructor or on appeal, otherwise the assistants' mean."""
    decisive: dict[int, Decimal] = {}
    others: dict[int, list[Decimal]] = defaultdict(list)
    for answer_id, value, is_decisive in scores.order_by("scored_at", "pk").values_list(
        "answer_id", "value", "is_decisive"
    ):
        if is_decisive:
            decisive[answer_id] = value
        else:
            others[answer_id].append(value)
    means = {answer_id: to_hundredths(sum(values) / len(values)) for answer_id, values in others.items()}
    return means | decisive


def calibrating_scores(question: Question) -> dict[int, Decimal]:
    """Only scores by hand calibrate or measure a run: the others would be biased or circular."""
    return effective_scores(StaffScore.objects.filter(answer__question=question, origin=Origin.HAND))


def score_to_correct(marker: Membership, answer: Answer) -> StaffScore | None:
    """What saving would take the place of: for an instructor the score that stands, else the marker's own."""
    scores = answer.staff_scores.order_by("scored_at", "pk")
    decisive = scores.filter(is_decisive=True).last() if marker.is_instructor else None
    return decisive or scores.filter(marker=marker).exclude(origin=Origin.APPEAL).last()


def score_answer(marker: Membership, answer: Answer, mark: Mark, origin: Origin = Origin.HAND) -> None:
    score_answers(marker, answer.question, {answer.pk: mark}, origin)


@transaction.atomic
def score_answers(marker: Membership, question: Question, marks: Mapping[int, Mark], origin: Origin) -> None:
    """Give each answer, by id, its mark in place of this marker's earlier one, and log it."""
    if question.assignment.is_feedback_only:
        raise Refused(_("This round is for feedback alone, so nobody scores. You can comment on passages."))
    for batch in in_batches(sorted(marks)):
        _score_batch(marker, question, {pk: marks[pk] for pk in batch}, origin)


@transaction.atomic
def withdraw_score(marker: Membership, answer: Answer) -> None:
    scores = answer.staff_scores.all()
    before = effective_scores(scores)
    if scores.filter(marker=marker).exclude(origin=Origin.APPEAL).delete()[0]:
        log_scores(marker, gettext_noop("withdrew a score"), answer.question, [answer.pk], before)


def log_scores(
    actor: Membership, action: str, question: Question, answer_ids: list[int], before: Mapping[int, Decimal]
) -> None:
    """One line for each author, with the effective score before and now."""
    after = effective_scores(StaffScore.objects.filter(answer_id__in=answer_ids))
    authors: dict[int, list[int | None]] = defaultdict(list)
    authorships = Authorship.objects.filter(submission__answers__in=answer_ids)
    for answer_id, member_id in authorships.values_list("submission__answers", "member_id"):
        authors[answer_id].append(member_id)
    about = question.full_title
    Event.objects.bulk_create(
        log.entry(actor, action, about=about, subject_id=author, before=before.get(pk), after=after.get(pk))
        for pk in answer_ids
        for author in authors[pk] or [None]
    )


def _without_rewordings(
    instructor: Membership, question: Question, marks: dict[int, Mark]
) -> dict[int, Mark]:
    """A mark that repeats an appeal's score changes only its words, so that it still calibrates no run."""
    decisive = StaffScore.objects.filter(answer_id__in=marks, is_decisive=True).order_by("scored_at", "pk")
    reworded = {}
    for pk, score in {each.answer_id: each for each in decisive}.items():
        mark = marks[pk]
        if score.origin == Origin.APPEAL and (mark.value, list(mark.levels)) == (score.value, score.levels):
            StaffScore.objects.filter(pk=score.pk).update(comment=mark.comment, items=mark.items)
            reworded[pk] = score.value
    if reworded:
        log_scores(instructor, gettext_noop("changed a score's comment"), question, list(reworded), reworded)
    return {pk: mark for pk, mark in marks.items() if pk not in reworded}


def _score_batch(marker: Membership, question: Question, marks: dict[int, Mark], origin: Origin) -> None:
    now = timezone.now()
    answers = question.answers.in_pool().filter(pk__in=marks).select_for_update(of=["self"]).order_by("pk")
    submission_ids = list(answers.values_list("submission_id", flat=True))
    if len(submission_ids) < len(marks):
        raise Refused(_("An answer can be scored only once its authors can no longer change it."))
    freeze_rubrics([question])  # The question is locked after its answers, as in the workspace.
    refuse_if_items_changed(question, marks.values())
    Submission.objects.filter(pk__in=submission_ids, frozen_at=None).update(frozen_at=now)

    if marker.is_instructor and origin == Origin.HAND:
        marks = _without_rewordings(marker, question, marks)
    scores = StaffScore.objects.filter(answer_id__in=marks)
    before = effective_scores(scores)
    if origin != Origin.APPEAL:
        scores.filter(marker=marker).exclude(origin=Origin.APPEAL).delete()
    StaffScore.objects.bulk_create(
        StaffScore(
            answer_id=answer_id,
            marker=marker,
            origin=origin,
            is_decisive=marker.is_instructor or origin == Origin.APPEAL,
            scored_at=now,
            **asdict(mark),
        )
        for answer_id, mark in marks.items()
    )
    log_scores(marker, gettext_noop("scored an answer"), question, list(marks), before)
