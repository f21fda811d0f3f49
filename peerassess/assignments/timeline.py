"""What a student may do in an assignment at one moment. Every page, letter and API call asks here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Protocol

from django.db import models
from django.utils.translation import gettext_lazy as _

from peerassess import clock
from peerassess.assignments.deadlines import Deadlines, Phase, class_deadlines, days_later, latest_deadlines
from peerassess.assignments.models import Assignment

# Work that is final later than this before reviewing ends can be reviewed, but nobody owes it a review.
FAIR_NOTICE = timedelta(days=1)
# Whoever is left less than this to review owes no reviews. In a short window, half of it is enough.
TIME_TO_REVIEW = timedelta(hours=1)


class Barrier(models.TextChoices):
    OWN_WORK_OPEN = "own-work-open", _("You can review once you can no longer hand in or change your work.")
    NO_REVIEWS = "no-reviews", _("Staff grade this assignment, so there is nothing to review.")
    NOT_YET = "not-yet", _("Reviewing has not begun yet.")
    CLOSED = "closed", _("The deadline for reviews has passed.")


class HandedIn(Protocol):
    """What the timeline needs to know of a submission."""

    @property
    def final_at(self) -> datetime: ...
    @property
    def frozen_at(self) -> datetime | None: ...


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    penalty: int = 0  # In percent of the author grade, after any waiver.
    is_waived: bool = False


@dataclass(frozen=True)
class Timeline:
    """One student's, or with the class's deadlines and no work, the class's. It never reads the clock."""

    assignment: Assignment
    deadlines: Deadlines
    at: datetime
    work: Sequence[HandedIn] = ()  # What they, or their team, have handed in.

    @property
    def has_opened(self) -> bool:
        return self.assignment.published_at is not None and self.at >= self.assignment.opens_at

    @property
    def phase(self) -> Phase:
        if not self.has_opened:
            return Phase.DRAFT
        # Work that is under review stays final when its deadline moves, so its authors go on reviewing.
        if self._is_before_closing and (not self.work or any(map(self._can_change, self.work))):
            return Phase.SUBMITTING
        if self.reviews_can_still_be_written:
            return Phase.REVIEWING
        if self.assignment.is_feedback_only:
            return Phase.FINISHED
        return Phase.RELEASED if self.assignment.released_at else Phase.GRADING

    @property
    def is_over(self) -> bool:
        """Both deadlines have passed, or a release has cut them short."""
        return self.phase in (Phase.GRADING, Phase.RELEASED, Phase.FINISHED)

    # Handing in

    @property
    def can_hand_in(self) -> bool:
        if self.work:
            return self.has_opened and all(map(self._can_change, self.work))
        return self.has_opened and not self._is_ended_by_release and self.at <= self.deadlines.cut_off

    @property
    def is_late(self) -> bool:
        """The deadline and its grace period have passed."""
        return self.at > self.deadlines.closes_at

    @property
    def is_in_grace_period(self) -> bool:
        return self.deadlines.submit_by < self.at <= self.deadlines.closes_at

    @property
    def hand_in_by(self) -> datetime:
        """The next date that matters to someone who can hand in, and so never one that has passed."""
        if self.is_late:
            return self.deadlines.cut_off
        return self.deadlines.closes_at if self.is_in_grace_period else self.deadlines.submit_by

    @property
    def lateness(self) -> Lateness:
        """Of work handed in at this moment: the days begun since the deadline, on the course's clock."""
        if not self.is_late:
            return Lateness()
        # Python subtracts times of one zone as they read on the wall, so a day may have 23 or 25 hours.
        zone = UTC if self.assignment.has_first_rules else self.assignment.course.zone
        overdue = self.at.astimezone(zone) - self.deadlines.submit_by.astimezone(zone)
        days = max(1, ceil(overdue / timedelta(days=1)))
        if self.deadlines.waives_penalty:
            return Lateness(days, is_waived=True)
        return Lateness(days, min(100, days * self.assignment.late_penalty))

    @property
    def can_make_final(self) -> bool:
        """Without grades, nobody need wait for the deadline to begin reviewing."""
        return self.assignment.is_feedback_only and bool(self.work) and self.can_hand_in

    @property
    def no_hand_in_can_arrive(self) -> bool:
        """Not even an upload that began at the last moment."""
        is_past = self.at > self.deadlines.cut_off + clock.MAX_UPLOAD_TIME
        return self.has_opened and (self._is_ended_by_release or is_past)

    # Reviewing

    @property
    def review_barrier(self) -> Barrier | None:
        """Why they cannot write reviews. Only `OWN_WORK_OPEN` also keeps them from reading others' work."""
        if not self.assignment.is_peer_reviewed:
            return Barrier.NO_REVIEWS
        if not self.has_opened:
            return Barrier.NOT_YET
        if self.can_hand_in or any(map(self._can_change, self.work)):
            return Barrier.OWN_WORK_OPEN
        return None if self.reviews_can_still_be_written else Barrier.CLOSED

    @property
    def reviews_open_at(self) -> datetime:
        """When their own work is final or, without any, when they can no longer hand in."""
        final_at = max((each.final_at for each in self.work), default=self.deadlines.cut_off)
        return min(final_at, self.deadlines.cut_off)

    @property
    def reviews_close_at(self) -> datetime | None:
        """A release ends reviewing, except for those who have an extension."""
        review_by, released_at = self.deadlines.review_by, self.assignment.released_at
        if review_by and released_at and review_by == self.assignment.review_by:
            return min(review_by, released_at)
        return review_by

    @property
    def reviews_can_still_be_written(self) -> bool:
        """Now or later."""
        return self.reviews_close_at is not None and self.at <= self.reviews_close_at

    @property
    def last_work_owed_at(self) -> datetime | None:
        """They owe reviews to work that is final by then. None if they owe no more than they have written."""
        ends_at, closes_at = self.deadlines.review_by, self.deadlines.closes_at
        if ends_at is None:
            return None
        has_time = ends_at > closes_at if self.assignment.has_first_rules else self._has_time_to_review
        return max(min(closes_at, ends_at), ends_at - FAIR_NOTICE) if has_time else None

    # Rating the comments on one's own work, before any score is shown

    @property
    def ratings_close_at(self) -> datetime | None:
        """None where helpfulness does not count. A release ends the period for everyone."""
        return self._end_of_rating(self.deadlines.review_by) if self.deadlines.review_by else None

    @property
    def ratings_can_still_be_given(self) -> bool:
        """Now or later."""
        return self.ratings_close_at is not None and self.at < self.ratings_close_at

    @property
    def has_rating_begun(self) -> bool:
        """It begins once they can no longer review, so that what they read sways no review of theirs."""
        return self.assignment.counts_helpfulness and self.is_over

    @property
    def is_rating_period(self) -> bool:
        return self.has_rating_begun and self.ratings_can_still_be_given

    def is_in_time_to_rate(self, review_finished_at: datetime) -> bool:
        """A review that came late, by an extension, can be rated for as long as any other."""
        ends_at = self._end_of_rating(review_finished_at)
        return self.is_rating_period or (self.has_rating_begun and ends_at is not None and self.at < ends_at)

    def _end_of_rating(self, begins_at: datetime) -> datetime | None:
        if not self.assignment.counts_helpfulness:
            return None
        ends_at = days_later(begins_at, self.assignment.rating_days, self.assignment.course)
        return min(ends_at, self.assignment.released_at or ends_at)

    # Rating one's teammates, which begins with the team's first hand-in

    @property
    def teammate_ratings_close_at(self) -> datetime:
        """Some days after their work is final, so a team that is late or has an extension gets as long."""
        final_at = max((each.final_at for each in self.work), default=self.deadlines.closes_at)
        return days_later(final_at, self.assignment.teammate_days, self.assignment.course)

    @property
    def _has_time_to_review(self) -> bool:
        ends_at, review_by = self.deadlines.review_by, self.assignment.review_by
        if ends_at is None or review_by is None or self.reviews_close_at != ends_at:
            return False  # An early release takes away the time that they were promised.
        begins_at = self.reviews_open_at
        if not self.work:  # They could begin sooner, by handing in now.
            begins_at = min(begins_at, max(self.at, self.deadlines.closes_at))
        usual = review_by - class_deadlines(self.assignment).closes_at
        return ends_at > begins_at and ends_at - begins_at >= min(TIME_TO_REVIEW, usual / 2)

    @property
    def _is_ended_by_release(self) -> bool:
        """A release ends handing in, except for those who have an extension."""
        return bool(self.assignment.released_at) and self.deadlines.submit_by == self.assignment.submit_by

    @property
    def _is_before_closing(self) -> bool:
        return not (self.is_late or self._is_ended_by_release)

    def _can_change(self, work: HandedIn) -> bool:
        return self._is_before_closing and self.at < min(work.final_at, work.frozen_at or work.final_at)


def class_timeline(assignment: Assignment) -> Timeline:
    """At the request's moment."""
    return Timeline(assignment, class_deadlines(assignment), clock.now())


def is_ahead_of_class(assignment: Assignment) -> bool:
    """Whoever reviews now has made their work final early, and more work is to come."""
    return assignment.is_feedback_only and not class_timeline(assignment).is_late


def last_timeline(assignment: Assignment) -> Timeline:
    """That of whoever has the most time, at the request's moment."""
    return Timeline(assignment, latest_deadlines(assignment), clock.now())
