"""How an account comes to hold a place in a course."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.accounts import links
from peerassess.accounts.models import User
from peerassess.courses import log
from peerassess.courses.mail import SHELF_LIFE, post
from peerassess.courses.models import Course, DeclinedRequest, Mail, Membership
from peerassess.courses.roster import lock_roster
from peerassess.fields import random_id
from peerassess.refusals import Conflict, Refused, refusing_invalid

Status = Membership.Status
DECLINE_SHOWN_FOR = timedelta(days=14)


def course_to_join(join_code: str) -> Course:
    return get_object_or_404(Course, join_code=join_code.lower(), archived_at=None)


def unclaimed(members: QuerySet[Membership]) -> QuerySet[Membership]:
    return members.filter(user=None, erased_at=None, status=Status.ACTIVE)


def waiting(course: Course) -> QuerySet[Membership]:
    return course.members.filter(status=Status.PENDING)


@transaction.atomic
def claim(member: Membership, user: User) -> None:
    """Give a roster row to an account. The caller has made sure that they are the same person."""
    lock_roster(member.course)
    waiting(member.course).filter(user=user).delete()
    if held := member.course.members.filter(user=user).first():
        raise Refused(_("This account already has a place in the course, as %s.") % held)
    # A roster that listed only addresses or numbers gets its names as people join.
    name = member.name if member.is_named else user.name
    if not unclaimed(member.course.members.filter(pk=member.pk)).update(user=user, name=name):
        raise Conflict(
            _("Someone has already joined as %s, or that person was dropped from the course.") % member
        )
    member.user, member.name = user, name
    links.cancel(member.personal_links.all())


def claim_verified_places(user: User) -> None:
    """Claim the roster rows that bear an address or login which the user has proved."""
    held = user.memberships.exclude(status=Status.PENDING).values("course_id")
    rows = unclaimed(_verified_rows(user)).filter(course__archived_at=None).exclude(course__in=held)
    for member in rows.select_related("course"):
        try:
            claim(member, user)
        except Refused:
            continue  # Their address and their login are on two rows of one course, or someone was quicker.
        log.record(member, gettext_noop("joined with a verified identity"), subject_id=member.pk)


@transaction.atomic
def join(user: User, course: Course, *, student_id: str = "") -> Membership:
    """By the course's open link. What the user merely says of themselves never matches a roster row."""
    claim_verified_places(user)
    lock_roster(course)
    member = course.members.filter(user=user).first()
    known = member or _verified_rows(user).filter(course=course, status=Status.DROPPED).first()
    if known and known.status == Status.DROPPED:
        raise Refused(_("You were dropped from this course. Ask its instructor to restore your place."))
    if member:
        return member
    member = Membership(course=course, user=user, status=Status.PENDING, name=user.name, email=user.email)
    member.login, member.student_id = user.verified_login, student_id.strip()
    with refusing_invalid():
        member.clean_fields()
    # Even an open course asks staff about someone who says they are a person on its roster.
    if course.admits_anyone and not _namesakes(member).exists():
        member.status = Status.ACTIVE
    member.save()
    if member.status == Status.ACTIVE:
        log.record(member, gettext_noop("joined by the open link"), subject_id=member.pk)
    return member


@transaction.atomic
def approve(instructor: Membership, applicant: Membership, row: Membership | None = None) -> Membership:
    """Admit someone who waits: as the unclaimed student `row` of the roster, or as a new student."""
    lock_roster(instructor.course)
    if not (applicant.user and waiting(instructor.course).filter(pk=applicant.pk).exists()):
        raise Conflict(_("%s is no longer waiting for approval.") % applicant)
    if row is None:
        # What they typed must not shadow someone else's identifiers in imports and exports.
        others = list(_namesakes(applicant))
        for name in ("email", "login", "student_id"):
            if any(getattr(other, name).lower() == getattr(applicant, name).lower() for other in others):
                setattr(applicant, name, "")
        applicant.status = Status.ACTIVE
        applicant.save()
        log.record(instructor, gettext_noop("approved a new student"), subject_id=applicant.pk)
        return applicant
    if row.course_id != instructor.course_id or row.is_staff:
        raise Refused(_("A request to join can only be matched to a student of this course."))
    claim(row, applicant.user)
    log.record(instructor, gettext_noop("matched a request to the roster"), subject_id=row.pk)
    return row


@transaction.atomic
def decline(instructor: Membership, applicant: Membership) -> None:
    lock_roster(instructor.course)
    if waiting(instructor.course).filter(pk=applicant.pk).delete()[0]:
        log.record(instructor, gettext_noop("declined a request to join"))
        if applicant.user:
            _tell_declined(applicant.user, instructor.course)


def declined_lately(user: User) -> QuerySet[DeclinedRequest]:
    """Unless they have asked again since, or have come in another way."""
    recent = user.declined_requests.filter(declined_at__gt=timezone.now() - DECLINE_SHOWN_FOR)
    return recent.exclude(course__members__user=user).select_related("course")


def _tell_declined(user: User, course: Course) -> None:
    now = timezone.now()
    user.declined_requests.update_or_create(course=course, defaults={"declined_at": now})
    if user.email:
        letter = Mail(
            key=f"declined:{random_id()}", user=user, address=user.email, expires_at=now + SHELF_LIFE
        )
        letter.subject = _("%s: your request to join was declined") % course
        letter.body = render_to_string("mail/declined.txt", {"course": course})
        post([letter])


def _verified_rows(user: User) -> QuerySet[Membership]:
    return _bearing(email=user.email if user.email_is_verified else "", login__iexact=user.verified_login)


def _namesakes(member: Membership) -> QuerySet[Membership]:
    rows = _bearing(email=member.email, login__iexact=member.login, student_id__iexact=member.student_id)
    return rows.filter(course=member.course).exclude(status=Status.PENDING)


def _bearing(**identifiers: str) -> QuerySet[Membership]:
    known = [(lookup, value) for lookup, value in identifiers.items() if value]
    return Membership.objects.filter(Q(*known, _connector=Q.OR)) if known else Membership.objects.none()
