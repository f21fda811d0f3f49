"""The tabs of the staff's pages. An assignment's are shown once they have something in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from peerassess.assignments.models import Assignment, Criterion
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Membership
from peerassess.lms.lti.models import Platform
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


def course_tabs(staff: Membership) -> list[Tab]:
    platform = (
        Platform.objects.filter(connections__course=staff.course_id).first() if staff.is_instructor else None
    )
    insight = (
        Tab(_("Criteria by week"), "staff-term"),
        Tab(_("Students who are slipping"), "staff-term-slipping"),
        Tab(_("Reviewers who do too little"), "staff-term-idling"),
    )
    settings = (
        Tab(_("This course"), "staff-course"),
        Tab(platform.name if platform else _("Canvas or Moodle"), "staff-platform"),
    )
    return [
        Tab(_("Assignments"), "staff-assignments"),
        Tab(_("People"), "staff-roster"),
        Tab(_("Gradebook"), "staff-gradebook"),
        Tab(_("Insight"), "staff-term", subtabs=insight),
        Tab(_("Log"), "staff-log"),
        Tab(_("Settings"), "staff-course", staff.is_instructor, subtabs=settings),
    ]


def assignment_tabs(staff: Membership, assignment: Assignment) -> list[Tab]:
    """With one query."""
    has = _contents(assignment)
    by_peers, is_graded = assignment.is_peer_reviewed, not assignment.is_feedback_only
    has_grades = assignment.is_in_gradebook and (has["final_work"] or class_timeline(assignment).is_over)
    overview = (
        Tab(_("Summary"), "staff-overview"),
        Tab(_("Students"), "staff-progress", assignment.published_at is not None or has["work"]),
        Tab(_("Insight"), "staff-insight", has["staff_score"] or (has["peer_score"] and has["criterion"])),
        Tab(_("Calculations"), "staff-runs", is_graded and has["final_work"]),
    )
    grades = (
        Tab(_("All grades"), "staff-grades"),
        Tab(_("Needs a look"), "staff-queue", has["final_work"], also=("staff-answer",)),
        Tab(_("Teammates"), "staff-grades-teammates", assignment.has_teammate_ratings),
    )
    set_up = (
        Tab(_("Questions"), "staff-setup"),
        Tab(_("Basics and dates"), "staff-setup-basics"),
        Tab(_("Reviewing"), "staff-setup-reviewing", by_peers, also=("staff-setup-practice",)),
        Tab(_("Teammates"), "staff-setup-teammates", assignment.in_teams),
        Tab(
            _("More"),
            "staff-setup-more",
            also=(
                "staff-setup-methods",
                "staff-setup-import",
                "staff-setup-copy",
                "staff-setup-revision",
                "staff-setup-repeat",
            ),
        ),
    )
    return [
        Tab(_("Overview"), "staff-overview", subtabs=overview),
        Tab(_("Reviews"), "staff-reviews", by_peers and (has["final_work"] or has["review"])),
        Tab(_("Similar answers"), "staff-groups", is_graded and has["final_work"]),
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
        "peer_score": Score.objects.counted().filter(review__assignment=it),
        "criterion": Criterion.objects.filter(question__assignment=it),
        "staff_score": StaffScore.objects.filter(answer__question__assignment=it),
    }
    found = Assignment.objects.filter(pk=assignment.pk).values_list(*map(Exists, kinds.values()))
    return dict(zip(kinds, found.get(), strict=True))
