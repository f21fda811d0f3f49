"""Mail when a phase opens, and before a deadline that a student has not met.

Each sweep works out from the dates what is worth saying now. The outbox's keys keep it from being said twice,
and a sweep that comes late says nothing that is no longer true.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import islice
from random import Random

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.deadlines import Phase, class_deadlines, days_later
from peerassess.assignments.models import Assignment, Extension
from peerassess.assignments.timeline import Timeline, is_ahead_of_class
from peerassess.batches import in_batches
from peerassess.courses.delivery import withdraw
from peerassess.courses.mail import Letter, address_of, queue_letters
from peerassess.courses.models import Mail, Membership
from peerassess.grades.ratings import yet_to_rate
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.allocation.ahead_of_class import newly_supplied
from peerassess.reviews.allocation.leases import late_and_short, more_on_offer
from peerassess.reviews.allocation.quota import progress_by_member
from peerassess.submissions.drafts import unsent_drafts
from peerassess.submissions.models import Submission
from peerassess.workflows.behind import timelines_of
from peerassess.workflows.reminding import reminded_by_staff

# How long before a deadline the reminder goes, and for how long an opening is news.
NOTICE = timedelta(days=1)
DRAFT_AT_REST = timedelta(minutes=30)
TIME_TO_BE_TAKEN = timedelta(hours=6)
ASKED_FOR_EACH_REVIEW = 2  # Not everyone who is asked for one more will write it.
SUBJECTS = {
    "opened": _("%(course)s: “%(title)s” is open"),
    "work-due": _("%(course)s: “%(title)s” is due soon"),
    "changes-due": _("%(course)s: your changes to “%(title)s” are not handed in"),
    "reviews-opened": _("%(course)s: reviewing has begun for “%(title)s”"),
    "reviews-resumed": _("%(course)s: more work has come in for you to review in “%(title)s”"),
    "reviews-arrived": _("%(course)s: work has come in for you to review in “%(title)s”"),
    "reviews-needed": _("%(course)s: could you write one more review for “%(title)s”?"),
    "reviews-due": _("%(course)s: your reviews for “%(title)s” are due soon"),
    "ratings-opened": _("%(course)s: read and rate the comments on your work in “%(title)s”"),
    "ratings-due": _("%(course)s: your ratings for “%(title)s” are due soon"),
    "teammates-opened": _("%(course)s: rate your team for “%(title)s”"),
    "teammates-due": _("%(course)s: the time to rate your team for “%(title)s” ends soon"),
}


@dataclass(frozen=True)
class Reminder:
    member: Membership
    occasion: str
    deadline: datetime
    number: int = 0  # Tells apart the times that one occasion can come.

    @property
    def is_about_reviews(self) -> bool:
        return self.occasion.startswith("reviews")

    @property
    def is_about_ratings(self) -> bool:
        return self.occasion.startswith("ratings")

    @property
    def route(self) -> str:
        if self.occasion.startswith("teammates"):
            return "teammates"
        return "reviews" if self.is_about_reviews else "result" if self.is_about_ratings else "work"

    def key(self, assignment: Assignment) -> str:
        # An opening is announced once, but a deadline that moves earns a new reminder.
        when = f":{self.deadline.timestamp():.0f}" if self.occasion.endswith("due") else ""
        return f"{_key_prefix(assignment)}{self.member.pk}:{self.occasion}{when}{self.number or ''}"


def queue_reminders() -> None:
    if settings.SENDS_MAIL:
        for assignment in _under_way().select_related("course"):
            due = [*reminders_due(assignment), *_about_teammates(assignment)]
            said = reminded_by_staff(assignment) if due else set()
            news = (each for each in due if (each.member.pk, each.occasion) not in said)
            _queue(assignment, {each.key(assignment): each for each in news})


def reminders_due(assignment: Assignment) -> list[Reminder]:
    missing = _reviews_missing(assignment)
    if not (missing or _may_have_news(assignment)):
        return []
    roster = assignment.course.members.students().select_related("user")
    excused = assignment.excusals.values("member")
    students = [student for student in roster.exclude(pk__in=excused) if address_of(student)]
    timelines = timelines_of(assignment, students)
    due = list(_by_dates(assignment, timelines))
    due += _work_arrived(assignment, timelines, but={each.member for each in due})
    reviewers = students if missing else [each.member for each in due if each.is_about_reviews]
    progress = progress_by_member(assignment, reviewers) if reviewers else {}
    can_write = {pk for pk, each in progress.items() if each.left and not each.waits_until}
    finished = {each: timelines[each] for each in reviewers if not progress[each.pk].left}
    due = [each for each in due if not each.is_about_reviews or each.member.pk in can_write]
    unrated = yet_to_rate([assignment] if any(each.is_about_ratings for each in due) else [])
    due = [each for each in due if not each.is_about_ratings or (assignment.pk, each.member.pk) in unrated]
    return due + _volunteers(assignment, finished, missing * ASKED_FOR_EACH_REVIEW)


def _under_way() -> QuerySet[Assignment]:
    now = timezone.now()
    ahead = Q(submit_by__gt=now) | Q(review_by__gt=now)
    extended = Q(pk__in=Extension.objects.filter(ahead).values("assignment_id"))
    published = Assignment.objects.filter(published_at__isnull=False, opens_at__lte=now)
    may_be_rated = (Q(helpfulness_weight__gt=0) | Q(rates_teammates=True)) & Q(released_at=None)
    # A team that a release left out goes on rating. The day more allows for a change of the clocks.
    time_to_rate = (F("assignment__teammate_days") + 1) * timedelta(days=1)
    recent = Submission.objects.filter(assignment=OuterRef("pk"), final_at__gte=now - time_to_rate)
    teams_may_rate = Q(rates_teammates=True) & Exists(recent)
    return published.filter(ahead | extended | may_be_rated | teams_may_rate, course__archived_at=None)


def _may_have_news(assignment: Assignment) -> bool:
    """Spares reading the roster on the days between the dates."""
    dates = [_opened_at(assignment), assignment.submit_by, assignment.review_by, assignment.late_until]
    dates += [date for pair in assignment.extensions.values_list("submit_by", "review_by") for date in pair]
    if assignment.counts_helpfulness:
        ends = [assignment.review_by, *assignment.extensions.values_list("review_by", flat=True)]
        dates += [days_later(end, assignment.rating_days, assignment.course) for end in ends if end]
    near = NOTICE + timedelta(minutes=assignment.grace_minutes)
    late = assignment.submissions.filter(final_at__range=(timezone.now() - NOTICE, timezone.now()))
    dates += assignment.review_holds.values_list("until", flat=True)
    return any(abs(date - timezone.now()) <= near for date in dates if date) or late.exists()


def _about_teammates(assignment: Assignment) -> list[Reminder]:
    now = timezone.now()
    due: dict[int, tuple[str, datetime]] = {}
    for team in rated_teams([assignment]):
        is_news = now < team.work.final_at + NOTICE
        if team.is_open and team.work.final_at <= now and (is_news or now >= team.closes_at - NOTICE):
            occasion = "teammates-opened" if is_news else "teammates-due"
            due |= dict.fromkeys(team.yet_to_rate, (occasion, team.closes_at))
    students = Membership.objects.select_related("user").in_bulk(due)
    return [Reminder(student, *due[pk]) for pk, student in students.items() if address_of(student)]


def _by_dates(assignment: Assignment, timelines: dict[Membership, Timeline]) -> Iterator[Reminder]:
    # Whoever is still typing needs no letter about it.
    left = unsent_drafts().filter(assignment=assignment, saved_at__lt=timezone.now() - DRAFT_AT_REST)
    holders = set(left.values_list("member_id", "team_id"))
    of_team = dict(assignment.authorships.values_list("member", "submission__team"))
    held_until = dict(
        assignment.review_holds.filter(until__lte=timezone.now()).values_list("grader", "until")
    )
    for student, timeline in timelines.items():
        team_id, submit_by = of_team.get(student.pk), timeline.deadlines.submit_by
        has_changes = timeline.work and ((None, team_id) if team_id else (student.pk, None)) in holders
        if has_changes and timeline.can_hand_in and timedelta() < submit_by - timeline.at <= NOTICE:
            yield Reminder(student, "changes-due", submit_by)
        elif reminder := _next(student, timeline, held_until.get(student.pk)):
            yield reminder


def _work_arrived(
    assignment: Assignment, timelines: dict[Membership, Timeline], but: set[Membership]
) -> list[Reminder]:
    """For those who are ahead of the class, each time that they had run out of work to review."""
    if not (is_ahead_of_class(assignment) and assignment.review_by):
        return []
    early = {
        student: timeline.reviews_open_at
        for student, timeline in timelines.items()
        if timeline.review_barrier is None and student not in but
    }
    written = Counter(assignment.reviews.done().values_list("grader", flat=True))
    return [
        Reminder(
            each,
            "reviews-arrived",
            timelines[each].deadlines.review_by or assignment.review_by,
            written[each.pk],
        )
        for each in newly_supplied(assignment, early)
    ]


def _next(student: Membership, timeline: Timeline, held_until: datetime | None) -> Reminder | None:
    deadlines, now = timeline.deadlines, timeline.at
    if timeline.phase == Phase.SUBMITTING and not timeline.work:
        occasions, opened_at = ("opened", "work-due"), _opened_at(timeline.assignment)
        deadline = deadlines.submit_by
    elif timeline.review_barrier is None and deadlines.review_by:
        occasions = ("reviews-resumed" if held_until else "reviews-opened", "reviews-due")
        opened_at, deadline = held_until or timeline.reviews_open_at, deadlines.review_by
        if timeline.assignment.is_feedback_only and not held_until:  # Their work may have been final early.
            opened_at = max(opened_at, class_deadlines(timeline.assignment).closes_at)
    elif timeline.is_rating_period and deadlines.review_by and timeline.ratings_close_at:
        occasions = ("ratings-opened", "ratings-due")
        opened_at, deadline = deadlines.review_by, timeline.ratings_close_at
    else:
        return None
    if not opened_at <= now < deadline:
        return None
    # In a short phase the opening, which names the deadline, is the only letter.
    if now < opened_at + NOTICE:
        return Reminder(student, occasions[0], deadline)
    return Reminder(student, occasions[1], deadline) if now >= deadline - NOTICE else None


def _reviews_missing(assignment: Assignment) -> int:
    """For late work, once those who still owe reviews have had time to take it, or little time is left."""
    now, review_by = timezone.now(), class_deadlines(assignment).review_by
    if review_by is None:
        return 0
    since = now if review_by - now <= NOTICE else now - TIME_TO_BE_TAKEN
    short = assignment.submissions.in_pool(since).filter(late_and_short(assignment))
    return sum(assignment.reviews_required - load for load in short.values_list("load", flat=True))


def _volunteers(assignment: Assignment, finished: dict[Membership, Timeline], number: int) -> list[Reminder]:
    """Only a few of those who owe nothing are asked: others each day, and nobody twice."""
    students = sorted(finished, key=lambda each: each.pk)
    Random(timezone.now().toordinal()).shuffle(students)
    able = (
        Reminder(each, "reviews-needed", review_by)
        for each in students
        if (review_by := finished[each].deadlines.review_by)
        and finished[each].review_barrier is None
        and more_on_offer(each, assignment)
    )
    return list(islice(able, number))


def _opened_at(assignment: Assignment) -> datetime:
    return max(assignment.opens_at, assignment.published_at or assignment.opens_at)


def _key_prefix(assignment: Assignment) -> str:
    return f"reminder:{assignment.pk}:"


def _queue(assignment: Assignment, due: dict[str, Reminder]) -> None:
    earlier = Mail.objects.filter(key__startswith=_key_prefix(assignment))
    # What still waits, as when the mail server is down, goes once the student has done the work.
    queued = set(earlier.filter(state=Mail.State.QUEUED).values_list("key", flat=True))
    for overtaken in in_batches(queued - due.keys()):
        withdraw(Mail.objects.filter(key__in=overtaken))
    known = set(earlier.values_list("key", flat=True)) if due else set()

    @cache
    def text(occasion: str, deadline: datetime, route: str) -> tuple[str, str]:
        link = settings.SITE_URL + reverse(route, args=[assignment.public_id])
        context = {"assignment": assignment, "occasion": occasion, "deadline": deadline, "link": link}
        with timezone.override(assignment.course.zone):
            body = render_to_string("mail/reminder.txt", context)
        return SUBJECTS[occasion] % {"course": assignment.course, "title": assignment}, body

    def letter(key: str, reminder: Reminder) -> Letter:
        subject, body = text(reminder.occasion, reminder.deadline, reminder.route)
        return Letter(key, reminder.member, subject, body, expires_at=reminder.deadline)

    queue_letters(letter(key, reminder) for key, reminder in due.items() if key not in known)
