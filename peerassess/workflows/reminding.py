"""Reminders that staff send to those who are behind. Nobody gets two about one thing within a day."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial

from django.conf import settings
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.mail import Letter, address_of, queue_letters
from peerassess.courses.models import Course, Mail, Membership
from peerassess.courses.personal_links import mail_personal_links
from peerassess.courses.roster import lock_roster
from peerassess.fields import random_id
from peerassess.refusals import Refused
from peerassess.workflows.behind import Behind, OwedTask

QUIET_TIME = timedelta(days=1)
# For each task, the page that its letter links to, and the automatic reminder that says the same.
ROUTES_AND_OCCASIONS = {
    OwedTask.HAND_IN: ("work", "work-due"),
    OwedTask.DRAFT: ("work", "work-due"),
    OwedTask.PRACTICE: ("reviews", "reviews-due"),
    OwedTask.REVIEWS: ("reviews", "reviews-due"),
    OwedTask.RATE_REVIEWS: ("result", "ratings-due"),
    OwedTask.RATE_TEAMMATES: ("teammates", "teammates-due"),
}


class ReminderOutcome(models.TextChoices):
    MAILED = "mailed", _("Gets an e-mail")
    REMINDED = "reminded", _("Reminded in the last 24 hours")
    NOT_JOINED = "not-joined", _("Has not joined")
    NO_ADDRESS = "no-address", _("Has no e-mail address")
    OPTED_OUT = "opted-out", _("Has turned mail off, or cannot sign in")
    NO_MAIL_SERVER = "no-mail-server", _("This site cannot send mail")


@dataclass(frozen=True)
class PlannedReminder:
    student: Membership
    due: datetime | None
    outcome: ReminderOutcome

    @property
    def is_unreachable(self) -> bool:
        return self.outcome not in (ReminderOutcome.MAILED, ReminderOutcome.REMINDED)


def plan_reminders(course: Course, behind: Behind) -> list[PlannedReminder]:
    """What `remind` would do for each. It sends nothing."""
    reminded = set(_recent_mail(course, behind).values_list("member", flat=True))

    def outcome(student: Membership) -> ReminderOutcome:
        if student.pk in reminded:
            return ReminderOutcome.REMINDED
        if obstacle := _why_unreachable(student, behind.task):
            return obstacle
        return ReminderOutcome.MAILED if settings.SENDS_MAIL else ReminderOutcome.NO_MAIL_SERVER

    return [PlannedReminder(student, due, outcome(student)) for student, due in behind.due.items()]


@transaction.atomic
def remind(staff: Membership, behind: Behind) -> list[PlannedReminder]:
    """Those who have not joined get a personal link, which only instructors give out."""
    if not settings.SENDS_MAIL:
        raise Refused(_("This site has no mail server, so it cannot remind anyone. Write to them yourself."))
    if behind.assignment is None and not staff.is_instructor:
        raise Refused(_("Only an instructor of this course can do that."))
    lock_roster(staff.course)  # Of two who press at once, the second finds the first one's mail.
    plan = plan_reminders(staff.course, behind)
    mailed = [each for each in plan if each.outcome == ReminderOutcome.MAILED]
    if behind.assignment is None:
        for ids in in_batches(each.student.pk for each in mailed):
            mail_personal_links(staff, Membership.objects.filter(pk__in=ids))
    elif mailed:
        _mail(staff, behind.assignment, behind.task, mailed)
    return plan


def reminder_text(
    staff: Membership, assignment: Assignment, task: OwedTask, due: datetime | None
) -> tuple[str, str]:
    """Its subject and body."""
    link = settings.SITE_URL + reverse(ROUTES_AND_OCCASIONS[task][0], args=[assignment.public_id])
    context = {"staff": staff, "assignment": assignment, "task": task, "due": due, "link": link}
    with timezone.override(assignment.course.zone):
        body = render_to_string("mail/reminder_by_staff.txt", context).strip()
    return _("%(course)s: a reminder about “%(title)s”") % {
        "course": assignment.course,
        "title": assignment,
    }, body


def reminded_by_staff(assignment: Assignment) -> set[tuple[int, str]]:
    """The ids of members, each with the automatic reminder that staff have just forestalled."""
    recent = _recent().filter(key__startswith=_key_prefix(assignment))
    return {(member_id, key.split(":")[2]) for member_id, key in recent.values_list("member", "key")}


def _why_unreachable(student: Membership, task: OwedTask) -> ReminderOutcome | None:
    if task == OwedTask.JOIN:
        return None if student.email else ReminderOutcome.NO_ADDRESS
    if student.user is None:
        return ReminderOutcome.NOT_JOINED
    if address_of(student):
        return None
    return ReminderOutcome.OPTED_OUT if student.user.email or student.email else ReminderOutcome.NO_ADDRESS


def _recent() -> QuerySet[Mail]:
    """A letter that never left has reminded nobody."""
    recent = Mail.objects.filter(queued_at__gt=timezone.now() - QUIET_TIME)
    return recent.exclude(state__in=[Mail.State.FAILED, Mail.State.WITHDRAWN])


def _recent_mail(course: Course, behind: Behind) -> QuerySet[Mail]:
    if behind.assignment is None:
        return _recent().filter(member__course=course, personal_link__isnull=False)
    occasion = ROUTES_AND_OCCASIONS[behind.task][1]
    by_staff = Q(key__startswith=f"{_key_prefix(behind.assignment)}{occasion}:")
    automatic = Q(key__startswith=f"reminder:{behind.assignment.pk}:", key__contains=f":{occasion}:")
    return _recent().filter(by_staff | automatic)


def _key_prefix(assignment: Assignment) -> str:
    return f"staff-reminder:{assignment.pk}:"


def _mail(staff: Membership, assignment: Assignment, task: OwedTask, mailed: list[PlannedReminder]) -> None:
    now, text = timezone.now(), cache(partial(reminder_text, staff, assignment, task))
    key = f"{_key_prefix(assignment)}{ROUTES_AND_OCCASIONS[task][1]}:{random_id()}"
    stale_at = now + QUIET_TIME
    queue_letters(
        Letter(f"{key}:{each.student.pk}", each.student, *text(each.due), min(each.due or stale_at, stale_at))
        for each in mailed
    )
    after = {"list": str(task.label), "students": len(mailed)}
    log.record(staff, gettext_noop("reminded students"), about=assignment, after=after)
