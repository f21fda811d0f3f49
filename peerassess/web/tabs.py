"""The tabs of an assignment's staff pages. Each is shown once it has something in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Membership
from peerassess.reviews.models import Review, Score, StaffScore
from peerassess.submissions.models import Submission


@dataclass(frozen=True)
class Tab:
    label: StrOrPromise
    route: str
    is_shown: bool = True
    also: tuple[str, ...] = ()  # Other routes that lie under it.
    subtabs: tuple["Tab", ...] = ()

    def closeness_to(self, route: str) -> int:
        """The length of the longest of its routes that `route` is, or is with a suffix. 0 if none."""
        own = [len(name) for name in (self.route, *self.also) if f"{route}-".startswith(f"{name}-")]
        return max([0, *own, *(each.closeness_to(route) for each in self.subtabs)])


def current_tab(tabs: Sequence[Tab], route: str) -> Tab | None:
    closest = max(tabs, key=lambda tab: tab.closeness_to(route), default=None)
    return closest if closest and closest.closeness_to(route) else None


def assignment_tabs(staff: Membership, assignment: Assignment) -> list[Tab]:
    """With one query."""
    has = _contents(assignment)
    by_peers = assignment.is_peer_reviewed
    has_grades = assignment.is_in_gradebook and (has["final_work"] or class_timeline(assignment).is_over)
    overview = (
        Tab(_("Summary"), "staff-overview"),
        Tab(_("Students"), "staff-progress", assignment.published_at is not None or has["work"]),
        Tab(_("Calculations"), "staff-runs", has["final_work"]),
    )
    grades = (
        Tab(_("All grades"), "staff-grades"),
        Tab(_("Needs a look"), "staff-queue", has["final_work"], also=("staff-answer",)),
    )
    set_up = (
        Tab(_("Questions"), "staff-setup"),
        Tab(_("Basics and dates"), "staff-setup-basics"),
        Tab(_("Reviewing"), "staff-setup-reviewing", by_peers, also=("staff-setup-practice",)),
        Tab(
            _("More"),
            "staff-setup-more",
            also=("staff-setup-methods", "staff-setup-import", "staff-setup-copy"),
        ),
    )
    return [
        Tab(_("Overview"), "staff-overview", subtabs=overview),
        Tab(_("Reviews"), "staff-reviews", by_peers and (has["final_work"] or has["review"])),
        Tab(_("Similar answers"), "staff-groups", has["final_work"]),
        Tab(_("Ranking"), "staff-results", assignment.is_peer_graded and has["peer_score"]),
        Tab(_("Grades"), "staff-grades", has_grades, subtabs=grades),
        Tab(_("Set-up"), "staff-setup", staff.is_instructor, subtabs=set_up),
    ]


def _contents(assignment: Assignment) -> dict[str, bool]:
    it = OuterRef("pk")
    kinds = {
        "work": Submission.objects.filter(assignment=it),
        "final_work": Submission.objects.in_pool().filter(assignment=it),
        "review": Review.objects.filter(assignment=it),
        "peer_score": Score.objects.counted().filter(review__assignment=it, value__isnull=False),
        "staff_score": StaffScore.objects.filter(answer__question__assignment=it),
    }
    found = Assignment.objects.filter(pk=assignment.pk).values_list(*map(Exists, kinds.values()))
    return dict(zip(kinds, found.get(), strict=True))
