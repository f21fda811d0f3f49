"""How markers compare with each other, and with the reviewers, on the same answers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Avg, FloatField, Max, Min, QuerySet
from django.db.models.functions import Cast

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.insight.scores import scores_by_peers, scores_by_staff
from peerassess.reviews.models import StaffScore
from peerassess.submissions.models import Answer

DISAGREEMENTS = 5
LEAST_DISAGREEMENT = 2  # Points.
VALUE = Cast("value", FloatField())


@dataclass(frozen=True)
class ScoreGap:
    """A marker's scores less the mean of the others' for the same answers."""

    answers: int
    mean: float  # Above 0 is more generous.
    distance: float  # The mean, whichever way each differs.


@dataclass(frozen=True)
class MarkerInsight:
    marker: Membership
    answers: int
    mean: float
    to_markers: ScoreGap | None
    to_peers: ScoreGap | None


@dataclass(frozen=True)
class MarkersDisagreement:
    answer: Answer
    scores: list[StaffScore]


def markers_of(assignment: Assignment) -> list[MarkerInsight]:
    scores = _compared(assignment)
    peers = scores_by_peers([assignment]).filter(answer__in=scores.values("answer"), value__isnull=False)
    peer_means = dict(peers.order_by().values_list("answer").annotate(mean=Avg(VALUE)))
    by_answer: dict[int, dict[int, float]] = defaultdict(dict)
    by_marker: dict[int, dict[int, float]] = defaultdict(dict)
    for answer_id, marker_id, value in scores.values_list("answer", "marker", VALUE):
        by_answer[answer_id][marker_id] = by_marker[marker_id][answer_id] = value

    def compared(marker: Membership) -> MarkerInsight:
        own = by_marker[marker.pk]
        colleagues = {
            pk: fmean(value for other, value in by_answer[pk].items() if other != marker.pk)
            for pk in own
            if len(by_answer[pk]) > 1
        }
        return MarkerInsight(
            marker, len(own), fmean(own.values()), _gap(own, colleagues), _gap(own, peer_means)
        )

    return [compared(each) for each in Membership.objects.filter(pk__in=by_marker).order_by("name", "pk")]


def disagreements_of(assignment: Assignment) -> list[MarkersDisagreement]:
    """The answers on which markers lie furthest apart."""
    scores = _compared(assignment)
    spans = scores.values("answer").annotate(span=Max(VALUE) - Min(VALUE))
    widest = spans.filter(span__gte=LEAST_DISAGREEMENT).order_by("-span", "answer")[:DISAGREEMENTS]
    found: dict[int, list[StaffScore]] = {each["answer"]: [] for each in widest}
    for score in (
        scores.filter(answer__in=found).select_related("marker", "answer__question").order_by("value")
    ):
        found[score.answer_id].append(score)
    return [MarkersDisagreement(given[0].answer, given) for given in found.values() if given]


def _compared(assignment: Assignment) -> QuerySet[StaffScore]:
    """A score on appeal rests on the author's case too, which no other marker read."""
    return scores_by_staff([assignment]).exclude(origin=StaffScore.Origin.APPEAL)


def _gap(own: Mapping[int, float], others: Mapping[int, float]) -> ScoreGap | None:
    gaps = [value - others[pk] for pk, value in own.items() if pk in others]
    return ScoreGap(len(gaps), fmean(gaps), fmean(map(abs, gaps))) if gaps else None
