"""Suggested scores and the order of grading, which a worker refreshes soon after each score by hand.

Group scores and accepted suggestions teach it nothing: they would be biased or circular.
"""

import logging
from collections import Counter, defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

import clustering
from clustering.phrases import telling_phrases
from clustering.question import tidy
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Question
from peerassess.celery import app, enqueue
from peerassess.groups.models import Group, Seat, Suggestion, Workspace
from peerassess.reviews.models import Score, StaffScore
from peerassess.runs.encoders import encoder_of
from peerassess.runs.models import Run
from peerassess.runs.snapshots import current_inputs
from peerassess.submissions.models import Answer

logger = logging.getLogger(__name__)

# Scores that follow each other within this time share one refresh.
DEBOUNCE_SECONDS = 2
PATIENCE_WAITING = timedelta(seconds=30)
PATIENCE_RUNNING = timedelta(minutes=10)


def most_useful_first(question: Question) -> QuerySet[Answer]:
    """The answers without a staff score. Those that no model could read come last."""
    unscored = question.answers.in_pool().filter(~Exists(StaffScore.objects.filter(answer=OuterRef("pk"))))
    turns = (F(turn).asc(nulls_last=True) for turn in ("suggestion__turn", "seat__turn"))
    return unscored.order_by("is_opaque", *turns, "submission__shuffle", "pk")


def surest_first(question: Question) -> QuerySet[Suggestion]:
    """The suggestions for answers without a staff score."""
    answers = most_useful_first(question).filter(is_opaque=False).values("pk")
    return Suggestion.objects.filter(answer__in=answers, value__isnull=False).order_by(
        "-confidence", "answer"
    )


def basis_of(workspace: Workspace) -> str:
    """It changes when a refresh would have something new to go on."""
    question = workspace.question_id
    by_hand = StaffScore.objects.filter(answer__question=question, origin=StaffScore.Origin.HAND)
    readable = Answer.objects.in_pool().filter(question=question, is_opaque=False)
    by_peers = Score.objects.counted().filter(answer__question=question)
    tallies = (rows.aggregate(Count("pk"), Max("pk")).values() for rows in (by_hand, readable, by_peers))
    return " ".join(map(str, [workspace.run_id, *(number for tally in tallies for number in tally)]))


def is_stale(workspace: Workspace) -> bool:
    return workspace.run_id is not None and workspace.basis != basis_of(workspace)


def request_refresh(question: Question) -> None:
    idle = Workspace.objects.filter(question=question, run__isnull=False, refresh_asked_at=None)
    if idle.update(refresh_asked_at=timezone.now()):
        _send(question.pk)


def refresh(question_id: int) -> None:
    """Do what was asked for, unless another worker is at it. Only a worker may: it loads the encoder."""
    started_at = timezone.now()
    row = Workspace.objects.filter(question=question_id)
    asked = row.filter(refresh_asked_at__isnull=False, refresh_started_at=None)
    if not asked.update(refresh_asked_at=None, refresh_started_at=started_at):
        return
    workspace = row.select_related("question", "run").get()
    basis, answers = basis_of(workspace), current_inputs(workspace.question).for_clustering()
    phrases = _phrases_of_edited_groups(workspace.question, answers)
    suggestions, error = None, ""
    if workspace.run and (basis != workspace.basis or workspace.error):
        suggestions, error = _suggest(workspace.run, answers)

    with transaction.atomic():
        # It may have been given up for dead meanwhile, or a text that it read erased.
        if row.filter(refresh_started_at=started_at).update(
            refresh_started_at=None, basis=basis, error=error
        ):
            Group.objects.bulk_update(phrases, ["phrases"])
            if suggestions is not None:
                Suggestion.objects.filter(answer__question=question_id).delete()
                Suggestion.objects.bulk_create(suggestions, batch_size=2000)
        if row.filter(refresh_asked_at__isnull=False).exists():
            _send(question_id)


def resend_refreshes() -> None:
    """For those that the broker lost, or whose worker died."""
    now = timezone.now()
    Workspace.objects.filter(refresh_started_at__lt=now - PATIENCE_RUNNING).update(
        refresh_started_at=None, refresh_asked_at=now - PATIENCE_WAITING
    )
    overdue = Workspace.objects.filter(refresh_started_at=None, refresh_asked_at__lte=now - PATIENCE_WAITING)
    for question_id in overdue.values_list("question", flat=True):
        if overdue.filter(question=question_id).update(refresh_asked_at=now):
            _send(question_id)


def _send(question_id: int) -> None:
    enqueue(
        app.signature("peerassess.groups.tasks.refresh_workspace"), question_id, countdown=DEBOUNCE_SECONDS
    )


def _suggest(run: Run, answers: clustering.Question[int]) -> tuple[list[Suggestion] | None, str]:
    """The new suggestions, or why there are none."""
    if not answers.staff_scores:
        return [], ""
    try:
        found = clustering.suggest(answers, encoder=encoder_of(run), seed=run.seed)
    except clustering.ClusteringError as error:
        return None, str(error)
    except Exception as error:
        logger.exception("Suggesting scores after run %s broke off", run.pk)
        cause = _("The computation met an error (%(kind)s); the worker's log has the details.")
        return None, cause % {"kind": type(error).__name__}
    rows = [Suggestion(answer_id=answer, turn=turn) for turn, answer in enumerate(found.grade_next, 1)]
    for row in rows:
        if suggested := found.answers.get(row.answer_id):
            row.value, row.confidence = to_hundredths(suggested.score), suggested.confidence
    return rows, ""


def _phrases_of_edited_groups(question: Question, answers: clustering.Question[int]) -> list[Group]:
    """The others keep those that the run found, by which staff have come to know them."""
    edited = question.groups.filter(is_kept=True, kind=Group.Kind.SIMILAR).in_bulk()
    if not edited:
        return []
    wordings: dict[int, Counter[str]] = defaultdict(Counter)
    for answer, group in Seat.objects.filter(group__question=question).values_list("answer", "group"):
        if text := tidy(answers.texts.get(answer, "")).casefold():
            wordings[group][text] += 1
    found = telling_phrases([sorted(counts.items()) for counts in wordings.values()])
    return [
        Group(pk=pk, phrases=list(each)) for pk, each in zip(wordings, found, strict=True) if pk in edited
    ]
