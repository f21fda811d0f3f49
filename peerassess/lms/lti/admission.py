"""From a believed launch to an account, and to that account's place in the course."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.accounts.models import User
from peerassess.accounts.single_sign_on import uses_single_sign_on
from peerassess.accounts.users import register_without_password
from peerassess.courses import log
from peerassess.courses.joining import claim
from peerassess.courses.models import Membership, Role
from peerassess.courses.roster import lock_roster
from peerassess.lms.lti.claims import name_for
from peerassess.lms.lti.enrolments import confirmed, enrol, follow, new_enrolment
from peerassess.lms.lti.launches import VerifiedLaunch
from peerassess.lms.lti.models import Connection, Enrolment, PlatformIdentity
from peerassess.refusals import Conflict, Refused, refusing_duplicate
from peerassess.workflows.roster import drop

Status = Membership.Status


def account_of(visit: VerifiedLaunch) -> User | None:
    known = User.objects.filter(
        platform_identities__platform=visit.platform, platform_identities__subject=visit.launch.subject
    )
    return known.first()


def signs_in_elsewhere(user: User) -> bool:
    return uses_single_sign_on(user) or user.platform_identities.exists()


def may_have_an_account(visit: VerifiedLaunch) -> bool:
    """Whether to ask, before making one. Whoever says yes must sign in to it."""
    email = visit.launch.person.email
    return (
        visit.role != Role.STUDENT
        or bool(email and User.objects.filter(email=email).exists())
        or Enrolment.objects.filter(
            connection=visit.connection, subject=visit.launch.subject, member__user__isnull=False
        ).exists()
    )


def make_account(visit: VerifiedLaunch) -> User:
    """It has no address of its own, since the platform's is unproved. Mail goes to the roster's."""
    person = visit.launch.person
    name = name_for(person, visit.launch.subject)
    with suppress(Conflict), transaction.atomic():  # Another tab may have been quicker.
        tie_account(visit, register_without_password(name=name, login=person.login))
    return PlatformIdentity.objects.get(platform=visit.platform, subject=visit.launch.subject).user


def admit_newcomer(visit: VerifiedLaunch, connection: Connection) -> Membership:
    """The new account is kept only if it is admitted, so that they can still turn to one they had."""
    user = make_account(visit)
    try:
        return admit(visit, connection, user)
    except Refused:
        User.objects.filter(pk=user.pk, memberships=None, last_login=None).delete()
        raise


def tie_account(visit: VerifiedLaunch, user: User) -> None:
    """The caller has made sure that the visitor is signed in to it."""
    with refusing_duplicate(_("This account belongs to another user of %s.") % visit.platform):
        PlatformIdentity.objects.get_or_create(
            platform=visit.platform, subject=visit.launch.subject, user=user
        )


@transaction.atomic
def disown(identity: PlatformIdentity) -> None:
    """The account keeps its places, and the platform's user is a stranger at their next launch."""
    user = identity.user
    identity.delete()
    if not (user.has_usable_password() or signs_in_elsewhere(user)):
        raise Refused(_("That is your only way to sign in to this account."))
    theirs = Enrolment.objects.filter(connection__platform=identity.platform, subject=identity.subject)
    theirs.filter(member__user=user).delete()


def admit(visit: VerifiedLaunch, connection: Connection, user: User) -> Membership:
    """The user's place in the connected course. What the launch told us is kept even if they are refused."""
    enrolment = _note_visit(visit, connection, user)
    if not enrolment.is_confirmed:
        raise Refused(
            _(
                "Someone with details like yours is already on this course's roster. Your instructor must "
                "confirm that it is you, under the course's Settings. Then open the link again."
            )
        )
    if enrolment.member.status == Status.DROPPED:
        raise Refused(_("You were dropped from this course. Ask its instructor to restore your place."))
    if enrolment.member.user_id != user.pk:
        raise Refused(
            _(
                "Your place in this course belongs to another account. If it is yours, sign in to it and open"
                " the link again. Otherwise ask your instructor to disconnect it."
            )
        )
    return enrolment.member


@transaction.atomic
def _note_visit(visit: VerifiedLaunch, connection: Connection, user: User) -> Enrolment:
    course, subject = connection.course, visit.launch.subject
    known = connection.enrolments.select_related("member").filter(subject=subject)
    if lock_roster(course, even_if_archived=True).archived_at and known.exists():
        return known.get()
    lock_roster(course)
    enrolment = known.first() or new_enrolment(
        connection, subject, visit.launch.person, launched_as=visit.role
    )
    was_staff = enrolment.pk and enrolment.role != Role.STUDENT and enrolment.member.is_staff
    if was_staff and visit.launch.may_have_switched_role:
        # Neither demoted, since they may be back in a minute, nor let in as staff, since they may not.
        raise Refused(
            _(
                "You are on this course's staff, but %s sent you as a student. If you have switched your role"
                " there, switch back, and use “View as a student” here. If you are a student now, ask an"
                " instructor to change your role here."
            )
            % visit.platform
        )
    held = course.members.filter(user=user, status__in=[Status.ACTIVE, Status.DROPPED]).first()
    if held and not confirmed().filter(member=held).exists():
        # Being signed in to the account that holds the place is proof enough.
        _retire_unused_row(connection, enrolment)
        enrolment.member, enrolment.is_confirmed = held, True
    elif enrolment.pk is None:
        enrol(course, [enrolment])
    follow(connection, enrolment, before=enrolment.role, now=visit.role)
    enrolment.launched_as, enrolment.seen_at = visit.role, timezone.now()
    _claim(enrolment, user)
    enrolment.save()
    return enrolment


def _retire_unused_row(connection: Connection, enrolment: Enrolment) -> None:
    """A sync gave them a second row, having found nothing in common with their first."""
    if enrolment.pk and enrolment.is_confirmed and enrolment.member.user_id is None:
        drop(connection.made_by, enrolment.member, _("The same person has another place in the course."))


def _claim(enrolment: Enrolment, user: User) -> None:
    member = enrolment.member
    if enrolment.is_confirmed and member.user_id is None and member.status == Status.ACTIVE:
        if enrolment.has_claimed:
            # An instructor has disconnected them from this place, so it is in doubt again.
            enrolment.is_confirmed = False
        else:
            claim(member, user)
            log.record(member, gettext_noop("joined from the platform"), subject_id=member.pk)
    enrolment.has_claimed = enrolment.is_confirmed and member.user_id == user.pk
