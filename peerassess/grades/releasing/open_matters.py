"""What is still open about a student's result. A release can hold such students back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.releasing.pinned import PinnedGrade
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.models import Flag


class OpenMatter(models.TextChoices):
    NO_GRADE = "no-grade", _("No grade")
    APPEAL = "appeal", _("An appeal is open")
    FLAG = "flag", _("A review of their work is flagged")
    FLAGGED_REVIEW = "flagged-review", _("A review that they wrote is flagged")
    REPORT = "report", _("A reviewer reported their work")
    TEAM_IS_RATING = "team-is-rating", _("Their team is still rating each other")
    FACTOR = "factor", _("Their team’s factors are not approved")


def open_matters(assignment: Assignment, grades: Mapping[int, PinnedGrade]) -> dict[int, list[OpenMatter]]:
    """By member id, for those among `grades` who have any. Nothing matters to someone who is excused."""
    found: dict[int, list[OpenMatter]] = defaultdict(list)
    for matter, members in _concerned(assignment, grades):
        for pk in set(members):
            if pk in grades and not grades[pk].is_excused:
                found[pk].append(matter)
    return dict(found)


def _concerned(
    assignment: Assignment, grades: Mapping[int, PinnedGrade]
) -> Iterator[tuple[OpenMatter, Iterable[int]]]:
    def authors(rows: QuerySet[models.Model], work: str) -> Iterable[int]:
        return assignment.authorships.filter(submission__in=rows.values(work)).values_list(
            "member", flat=True
        )

    teams = rated_teams([assignment])
    appeals = assignment.appeals.filter(outcome="", member__status=Membership.Status.ACTIVE)
    flags = Flag.objects.filter(review__assignment=assignment, resolved_at=None)
    yield OpenMatter.NO_GRADE, (pk for pk, grade in grades.items() if grade.final is None)
    yield (
        OpenMatter.APPEAL,
        [*appeals.values_list("member", flat=True), *authors(appeals, "answer__submission")],
    )
    yield OpenMatter.FLAG, authors(flags, "review__submission")
    # If staff exclude it, their grade as reviewer falls.
    yield OpenMatter.FLAGGED_REVIEW, flags.values_list("review__grader", flat=True)
    yield OpenMatter.REPORT, authors(assignment.reviews.open_reports(), "submission")
    yield (
        OpenMatter.TEAM_IS_RATING,
        (pk for each in teams if each.is_open and each.yet_to_rate for pk in each.authors),
    )
    yield OpenMatter.FACTOR, (pk for each in teams if each.awaits_approval for pk in each.authors)
