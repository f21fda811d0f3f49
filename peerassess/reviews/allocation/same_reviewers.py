"""Giving a revision to those who reviewed its draft. It narrows what is on offer, and never widens it."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import QuerySet

from peerassess.assignments.models import Assignment
from peerassess.assignments.revisions import earlier_rounds
from peerassess.assignments.timeline import is_ahead_of_class
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.eligibility import among
from peerassess.reviews.models import ReviewQuerySet
from peerassess.submissions.earlier_work import authors_and_teams, continued
from peerassess.submissions.models import Authorship, Submission


def familiar_work(revision: Assignment, graders: Collection[Membership]) -> dict[int, set[int]]:
    """By grader id, the ids of the submissions whose drafts they reviewed, if they are asked again."""
    familiar: dict[int, set[int]] = defaultdict(set)
    if (earlier := _earlier_reviews(revision)) is None:
        return familiar
    reviews = earlier.filter(among("grader", [each.pk for each in graders]))
    drafted = Authorship.objects.filter(submission__in=reviews.values("submission"))
    revised = revision.authorships.filter(member__in=drafted.values("member")).values("submission")
    drafts = authors_and_teams(drafted)
    draft_of = {author: pk for pk, (authors, _team) in drafts.items() for author in authors}
    revisions = {}
    for pk, (authors, team_id) in authors_and_teams(
        revision.authorships.filter(submission__in=revised)
    ).items():
        theirs = {draft_of[each]: drafts[draft_of[each]] for each in authors if each in draft_of}
        revisions[continued(theirs, authors, team_id)] = pk
    for grader_id, draft_id in reviews.values_list("grader", "submission"):
        if draft_id in revisions:
            familiar[grader_id].add(revisions[draft_id])
    return familiar


def preferred(
    grader: Membership, revision: Assignment, on_offer: QuerySet[Submission], *, is_last: bool
) -> QuerySet[Submission]:
    """For one review at a time. A last review goes first to work that no earlier reviewer will come for."""
    if (earlier := _earlier_reviews(revision)) is None:
        return on_offer
    if is_last:
        reviewed = Authorship.objects.filter(submission__in=earlier.values("submission")).values("member")
        expects_reviewers = revision.authorships.filter(member__in=reviewed).values("submission")
        new = on_offer.filter(load__lt=revision.reviews_required).exclude(pk__in=expects_reviewers)
        if new.exists():
            return new
    familiar = on_offer.filter(pk__in=familiar_work(revision, [grader])[grader.pk])
    # Ahead of the class, they wait for the revisions that they know.
    waits = is_ahead_of_class(revision) and earlier.filter(grader=grader).exists()
    return familiar if waits or familiar.exists() else on_offer


def _earlier_reviews(revision: Assignment) -> ReviewQuerySet | None:
    """Those of the last round in which students reviewed."""
    rounds = earlier_rounds(revision) if revision.same_reviewers else ()
    return next((each.assignment.reviews.done() for each in rounds if each.assignment.is_peer_reviewed), None)
