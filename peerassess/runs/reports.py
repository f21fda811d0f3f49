"""Reading runs and their results, for staff and admins."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from importlib.metadata import version
from itertools import chain
from statistics import fmean
from typing import Any

from django.db.models import Avg, Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

import clustering
from peerassess.courses.models import Membership
from peerassess.reviews.models import Review, Score, StaffScore
from peerassess.reviews.staff_scores import calibrating_scores
from peerassess.runs.control import run_settings_for
from peerassess.runs.models import (
    AnswerResult,
    Cluster,
    ClusterPlacement,
    GraderResult,
    NearCopyPair,
    QuestionRun,
    Run,
    RunKind,
)
from peerassess.runs.snapshots import is_unchanged
from peerassess.submissions.models import Answer


@dataclass(frozen=True)
class ChangesSinceRun:
    """What has happened since a run took its snapshot, and would go into a new one."""

    submissions: int
    reviews: int = 0
    staff_scores: int = 0
    others: bool = False  # What leaves no date behind: withdrawn work or scores, and restored reviews.
    method: bool = False  # The assignment asks for another one by now.

    def __bool__(self) -> bool:
        return any(astuple(self))


def with_progress(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Newest first, each with its `progress` from 0 to 1."""
    shares = QuestionRun.objects.filter(run=OuterRef("pk")).values("run").annotate(share=Avg("progress"))
    progress = Coalesce(Subquery(shares.values("share")), 0.0)
    return runs.annotate(progress=progress).order_by("-queued_at", "-pk")


def changes_since(run: Run) -> ChangesSinceRun:
    assignment, moment = run.assignment, run.snapshot_at
    submissions = assignment.submissions.in_pool().filter(final_at__gt=moment).count()
    method = _has_other_method(run)
    if run.kind == RunKind.CLUSTERING:
        return ChangesSinceRun(submissions, method=method)
    reviews = assignment.reviews.filter(
        Q(finished_at__gt=moment) | Q(excluded_at__gt=moment), kind=Review.Kind.PEER
    )
    by_hand = StaffScore.objects.filter(
        answer__question__assignment=assignment, origin=StaffScore.Origin.HAND
    )
    scores = by_hand.filter(Q(scored_at__gt=moment) | Q(revised_at__gt=moment))
    dated = ChangesSinceRun(submissions, reviews.count(), scores.count(), method=method)
    if dated:
        return dated
    pool = Answer.objects.in_pool().filter(question__assignment=assignment)
    today = {
        "answers": pool.count(),
        "peer_scores": Score.objects.counted().filter(answer__in=pool).count(),
        "staff_scores": by_hand.filter(answer__in=pool).values("answer").distinct().count(),
    }
    return ChangesSinceRun(
        0, others=today != run.question_runs.aggregate(**{name: Sum(name) for name in today})
    )


def would_be_repeated(run: Run) -> bool:
    """Whether a new run would read just what this one did. Unlike `changes_since`, it reads every text."""
    if run.version != version("peerassess") or changes_since(run):
        return False
    earlier = {each.question_id: each for each in run.question_runs.select_related("snapshot")}
    return all(is_unchanged(each, earlier.get(each.pk)) for each in run.assignment.questions.all())


def _has_other_method(run: Run) -> bool:
    own = {name: run.parameters[name] for name in ("grid_search", "groups") if name in run.parameters}
    now = run_settings_for(run.assignment, run.kind, **own)
    settings = now["parameters"].items()
    return run.method != now["method"] or any(
        run.parameters.get(name, value) != value for name, value in settings
    )


def ranking(question_run: QuestionRun) -> QuerySet[AnswerResult]:
    """Best first, without the work of those who have since dropped the course."""
    results = AnswerResult.objects.filter(run=question_run.run_id, question=question_run.question_id)
    return results.filter(answer__submission__withdrawn_at=None).order_by("rank", "answer_id")


def most_worth_scoring(question_run: QuestionRun) -> QuerySet[AnswerResult]:
    unscored = ranking(question_run).filter(~Exists(StaffScore.objects.filter(answer=OuterRef("answer"))))
    return unscored.order_by("-usefulness", "answer_id")


def graders(question_run: QuestionRun) -> QuerySet[GraderResult]:
    results = GraderResult.objects.filter(run=question_run.run_id, question=question_run.question_id)
    return results.exclude(grader__status=Membership.Status.DROPPED).order_by("-grade", "grader_id")


def comparison_of(question_runs: Iterable[QuestionRun]) -> list[dict[str, Any]]:
    """The methods against staff scores over several questions, each weighing by its number of scores."""
    compared = [question_run.comparison for question_run in question_runs if question_run.comparison]
    by_method = defaultdict(list)
    for row in chain.from_iterable(compared):
        by_method[row["method"]].append(row)
    # A method that some question lacks would be measured on other answers than the rest.
    return [
        {
            "method": method,
            "answers": sum(row["answers"] for row in rows),
            "auc": _weighted([(row["auc"], row["answers"]) for row in rows if row["auc"] is not None]),
            "rmse": (_weighted([(row["rmse"] ** 2, row["answers"]) for row in rows]) or 0) ** 0.5,
        }
        for method, rows in by_method.items()
        if len(rows) == len(compared)
    ]


def groups_of(question_run: QuestionRun) -> QuerySet[Cluster]:
    """Each with its `size`."""
    found = Cluster.objects.filter(run=question_run.run_id, question=question_run.question_id)
    return found.annotate(size=Count("placements")).order_by("number")


def near_copies(question_run: QuestionRun) -> QuerySet[NearCopyPair]:
    return question_run.near_copies.order_by("-overlap", "pk")


def group_measures(question_run: QuestionRun) -> clustering.Measures | None:
    """How far the groups agree with today's staff scores by hand, leaving out what fine-tuning saw."""
    placed = ClusterPlacement.objects.filter(
        cluster__run=question_run.run_id,
        cluster__question=question_run.question_id,
        answer__staff_scores__isnull=False,
    ).exclude(answer__in=question_run.trained_on)
    scores = {answer: float(score) for answer, score in calibrating_scores(question_run.question).items()}
    try:
        return clustering.measure(dict(placed.values_list("answer", "cluster")), scores)
    except clustering.NeedMoreScores:
        return None


def _weighted(pairs: list[tuple[float, int]]) -> float | None:
    return fmean([value for value, _ in pairs], [weight for _, weight in pairs]) if pairs else None
