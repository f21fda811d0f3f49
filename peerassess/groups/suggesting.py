"""Suggested scores and the order of grading, which are refreshed right after each score by hand.

Group scores and accepted suggestions teach it nothing: they would be biased or circular.
"""

import json
from decimal import Decimal
from typing import NamedTuple
from zlib import crc32

from django.db.models import Avg, Count, Exists, F, FloatField, Max, OuterRef, QuerySet
from django.utils import timezone

import clustering
from clustering.suggestions import Suggestions, suggest_from, vectors_of
from clustering.vectors import QuestionVectors
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Question
from peerassess.batches import insert_values
from peerassess.groups.models import AnswerGroup, StoredSuggestion, Workspace
from peerassess.groups.naming import arrangement_of, with_new_phrases
from peerassess.jobs.attempts import Attempt, do_job_now, send_job
from peerassess.reviews.models import Score, StaffScore
from peerassess.reviews.staff_scores import calibrating_scores
from peerassess.runs.encoders import encoder_of, why_unavailable
from peerassess.runs.kept_vectors import KeptVectors
from peerassess.runs.models import Run
from peerassess.runs.snapshots import current_inputs
from peerassess.submissions.models import Answer

# For more answers than this, even a refresh from kept vectors is left to a worker.
MOST_IN_A_REQUEST = 3000
# The marker's next page gets the first try, since a worker would have to start a process.
SECONDS_BEFORE_A_WORKER = 1


class _SuggestionRow(NamedTuple):
    """The columns of a `StoredSuggestion`. A score changes nearly every row, so all are written anew."""

    answer_id: int
    turn: int
    value: Decimal | None = None
    confidence: float = 0
    similar: str = "[]"


def most_useful_first(question: Question) -> QuerySet[Answer]:
    """The answers without a staff score. Those that no model could read come last."""
    unscored = question.answers.to_grade().filter(~Exists(StaffScore.objects.filter(answer=OuterRef("pk"))))
    turns = (F(turn).asc(nulls_last=True) for turn in ("suggestion__turn", "group_placement__turn"))
    return unscored.order_by("is_opaque", *turns, "submission__shuffle", "pk")


def surest_first(question: Question) -> QuerySet[StoredSuggestion]:
    """The suggestions for answers without a staff score."""
    answers = most_useful_first(question).filter(is_opaque=False).values("pk")
    return StoredSuggestion.objects.filter(answer__in=answers, value__isnull=False).order_by(
        "-confidence", "answer"
    )


def basis_of(workspace: Workspace) -> str:
    """It changes when a refresh would have something new to go on."""
    question = workspace.question_id
    by_hand = StaffScore.objects.filter(answer__question=question, origin=StaffScore.Origin.HAND)
    readable = Answer.objects.in_pool().filter(question=question, is_opaque=False)
    by_peers = Score.objects.counted().filter(answer__question=question)
    *scored, revised = by_hand.aggregate(Count("pk"), Max("pk"), Max("revised_at")).values()
    tallies = [scored, *(rows.aggregate(Count("pk"), Max("pk")).values() for rows in (readable, by_peers))]
    wording = Question.objects.values_list("prompt", "reference").get(pk=question)
    changes = crc32(repr((revised, *wording)).encode())
    return " ".join(map(str, [workspace.run_id, *(number for tally in tallies for number in tally), changes]))


def is_stale(workspace: Workspace) -> bool:
    return workspace.run_id is not None and workspace.basis != basis_of(workspace)


def request_refresh(question: Question) -> None:
    """If one is under way, another follows it, for all the scores given meanwhile."""
    row = Workspace.objects.filter(question=question, run__isnull=False)
    was_idle = row.filter(refresh_asked_at=None).exists()
    if row.update(refresh_asked_at=timezone.now()) and was_idle:
        send_job("suggestions", question.pk, delay=SECONDS_BEFORE_A_WORKER)


def awaiting_refresh() -> QuerySet[Workspace]:
    return Workspace.objects.filter(refresh_asked_at__isnull=False)


def refresh_if_quick(question: Question) -> None:
    """In this process, if no text need be read. A worker may be slow to hear of it, or busy with a run."""
    workspace = awaiting_refresh().filter(question=question).select_related("run").first()
    if workspace is None or workspace.run is None or why_unavailable(workspace.run.method):
        return
    if workspace.arrangement != arrangement_of(workspace) or question.answers.count() > MOST_IN_A_REQUEST:
        return
    if KeptVectors(workspace.run, question).file.exists():
        do_job_now("suggestions", question.pk)


def work_out_suggestions(attempt: Attempt) -> None:
    row = Workspace.objects.filter(question=attempt.subject_id)
    workspace = row.select_related("question", "run").get()
    basis, arrangement = basis_of(workspace), arrangement_of(workspace)
    phrases = with_new_phrases(workspace) if arrangement != workspace.arrangement else []
    suggestions, error = None, ""
    if workspace.run and (basis != workspace.basis or workspace.error):
        try:
            suggestions = _suggest(workspace.run, workspace.question)
        except clustering.ClusteringError as cause:
            error = str(cause)

    with attempt.writing():
        row.update(basis=basis, arrangement=arrangement, error=error)
        row.filter(refresh_asked_at=workspace.refresh_asked_at).update(refresh_asked_at=None)
        AnswerGroup.objects.bulk_update(phrases, ["phrases"])
        if suggestions is not None:
            StoredSuggestion.objects.filter(answer__question=workspace.question).delete()
            insert_values(StoredSuggestion, _SuggestionRow._fields, suggestions)


def give_up_refresh(question_id: int, cause: str) -> None:
    """Until there is something new to go on."""
    row = awaiting_refresh().filter(question=question_id)
    if workspace := row.first():
        row.update(refresh_asked_at=None, basis=basis_of(workspace), error=cause)


def _suggest(run: Run, question: Question) -> list[_SuggestionRow]:
    by_hand = {answer: float(score) for answer, score in calibrating_scores(question).items()}
    if not by_hand:
        return []
    reviewed = Score.objects.counted().filter(answer__question=question, value__isnull=False)
    by_peers = dict(reviewed.values_list("answer").annotate(Avg("value", output_field=FloatField())))
    return _rows(suggest_from(_vectors(run, question), by_hand, by_peers))


def _rows(found: Suggestions[int]) -> list[_SuggestionRow]:
    values = {score: to_hundredths(score) for score in {each.score for each in found.answers.values()}}
    return [
        _SuggestionRow(answer, turn, values[each.score], each.confidence, json.dumps(each.similar))
        if (each := found.answers.get(answer))
        else _SuggestionRow(answer, turn)
        for turn, answer in enumerate(found.grade_next, 1)
    ]


def _vectors(run: Run, question: Question) -> QuestionVectors[int]:
    kept = KeptVectors(run, question)
    if (vectors := kept.load()) is None:
        answers = current_inputs(question).for_clustering()
        vectors = vectors_of(answers, encoder=encoder_of(run), seed=run.seed)
        kept.keep(vectors, answers)
    return vectors
