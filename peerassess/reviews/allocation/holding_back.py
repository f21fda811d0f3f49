"""Keeping reviews for work that comes later under an extension, so that it gets them if the class is quick.

The first students to ask for their last review are asked to wait, until enough wait for each piece of work.
Allocating in advance picks them at random. Where students review ahead of the class, a few wait in the same
way, or the last to hand in would find that everybody had finished.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q

from peerassess import clock
from peerassess.assignments.deadlines import deadlines_by_member
from peerassess.assignments.models import Assignment
from peerassess.assignments.teams import team_id_in_sql
from peerassess.assignments.timeline import class_timeline, is_ahead_of_class
from peerassess.courses.models import Membership, MembershipQuerySet
from peerassess.reviews.allocation.eligibility import SectionRule
from peerassess.reviews.models import ReviewHold


def hold_last_reviews(assignment: Assignment, graders: Sequence[Membership]) -> dict[int, datetime]:
    """Ask as many of these students to wait as are needed, and none twice. Returns who waits until when."""
    wanted = _expected(assignment)
    asked = {hold.grader_id: hold for hold in assignment.review_holds.select_related("grader")}
    # Nobody can count on a student who has been excused or has left.
    reliable = set(_taking_part(assignment).values_list("pk", flat=True)) if wanted else set()

    def reaches(grader: Membership, section_id: int | None) -> bool:
        return grader.pk in reliable and SectionRule.of(assignment, grader.section_id).admits(section_id)

    new = []
    for (until, section_id), pieces in sorted(wanted.items(), key=lambda each: each[0][0]):
        waiting = sum(hold.until == until and reaches(hold.grader, section_id) for hold in asked.values())
        free = [each for each in graders if each.pk not in asked and reaches(each, section_id)]
        for grader in free[: max(0, pieces * assignment.reviews_required - waiting)]:
            asked[grader.pk] = ReviewHold(assignment=assignment, grader=grader, until=until)
            new.append(asked[grader.pk])
    ReviewHold.objects.bulk_create(new)
    return {pk: hold.until for pk, hold in asked.items() if hold.until > clock.now()}


def drop_needless_holds(assignment: Assignment) -> None:
    """When less work may be expected. Once reviewing is over, a hold stays to excuse its review."""
    if class_timeline(assignment).reviews_can_still_be_written:
        still_expected = {until for until, _ in _expected(assignment)}
        needless = assignment.review_holds.filter(until__gt=clock.now()).exclude(until__in=still_expected)
        if assignment.is_feedback_only:  # It has let them read their feedback, which they must not lose.
            needless.update(until=min(still_expected, default=clock.now()))
        else:
            needless.delete()


def _taking_part(assignment: Assignment) -> MembershipQuerySet:
    return assignment.course.members.students().exclude(excusals__assignment=assignment)


def _expected(assignment: Assignment) -> Counter[tuple[datetime, int | None]]:
    """Pieces of work that are due in time to be owed reviews, by when and, if it counts, by section."""
    if is_ahead_of_class(assignment):
        return _last_to_hand_in(assignment)
    timeline = class_timeline(assignment)
    latest = timeline.last_work_owed_at
    grace = timedelta(minutes=assignment.grace_minutes)
    extensions = assignment.extensions.filter(submit_by__gt=timeline.at - grace)
    if not (latest and timeline.is_late and extensions.exists()):
        return Counter()
    extended = Q(pk__in=extensions.values("member")) | Q(team_here__in=extensions.values("team"))
    is_final = assignment.authorships.filter(submission__final_at__lte=timeline.at).values("member")
    roster = _taking_part(assignment).annotate(team_here=team_id_in_sql(assignment))
    students = list(roster.filter(extended).exclude(pk__in=is_final))
    deadlines = deadlines_by_member(assignment, students) if students else {}
    by_section = assignment.sections != Assignment.Sections.ANY
    pieces = {
        (each.team_here, None) if assignment.in_teams and each.team_here else (None, each.pk): (
            deadlines[each.pk].closes_at,
            each.section_id if by_section else None,
        )
        for each in students
    }
    return Counter(piece for piece in pieces.values() if timeline.at < piece[0] <= latest)


def _last_to_hand_in(assignment: Assignment) -> Counter[tuple[datetime, int | None]]:
    """One piece for each section that counts. Several that come at the deadline can review each other."""
    if assignment.reviews_required == 1:  # To hold back their only review would be to make them wait.
        return Counter()
    is_final = assignment.authorships.filter(submission__frozen_at__isnull=False).values("member")
    sections = set(_taking_part(assignment).exclude(pk__in=is_final).values_list("section", flat=True))
    by_section = assignment.sections != Assignment.Sections.ANY
    closes_at = class_timeline(assignment).deadlines.closes_at
    return Counter({(closes_at, each if by_section else None) for each in sections})
