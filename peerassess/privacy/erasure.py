"""Erasing a person. Their places stay, nameless, with every number, so nobody else's grade moves."""

import logging

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.accounts.administration import set_rights
from peerassess.accounts.models import AccountLink, User
from peerassess.courses import log
from peerassess.courses.models import Mail, Membership, Role
from peerassess.courses.roster import lock_roster
from peerassess.grades.models import Release
from peerassess.lms.transfers.models import Transfer
from peerassess.privacy.person import DataSubject
from peerassess.privacy.rewriting import rewrite_rows
from peerassess.privacy.writings import erase_writings, work_of
from peerassess.refusals import Conflict, Refused
from peerassess.runs.models import Run
from peerassess.submissions.authors import names_of
from peerassess.submissions.names import Names
from peerassess.transactions import empty_write_ahead_log

logger = logging.getLogger(__name__)


@transaction.atomic
def erase(admin: User, person: DataSubject) -> None:
    account = person.account
    if account == admin:
        raise Refused(_("You cannot erase yourself. Ask another admin."))
    if account:
        set_rights(admin, account, is_admin=False, can_teach=False, is_active=False)
    names = names_of(person.places)
    for member in person.places:
        _erase_place(member, names)
    if account:
        _erase_account(account)
    transaction.on_commit(empty_write_ahead_log)
    logger.info("Admin %s erased memberships %s", admin.pk, [member.pk for member in person.places])


def _erase_place(member: Membership, names: Names) -> None:
    lock_roster(member.course, even_if_archived=True)
    row = Membership.objects.filter(pk=member.pk)
    if row.filter(status=Membership.Status.PENDING).delete()[0]:
        return
    # A name is masked in its bearer's texts, so no part of this one is a word or a number.
    name = _("[erased #%(number)s]") % {"number": member.pk}
    row.update(user=None, name=name, email="", login="", student_id="", erased_at=timezone.now())
    _refuse_while_jobs_hold_text(member)
    erase_writings(member, names)
    member.personal_links.all().delete()
    member.mail.all().delete()
    # A letter that tells instructors who was held back may still be waiting.
    to_staff = Mail.objects.filter(member__course=member.course_id, member__role=Role.INSTRUCTOR)
    rewrite_rows(to_staff.exclude(body=""), names.mask, "body")
    member.enrolments.all().delete()
    member.passbacks.all().delete()
    # Any of the course's stored imports and exports may hold them.
    Transfer.objects.filter(requested_by__course=member.course_id).delete()
    log.record_by_admin(member.course, gettext_noop("erased a person"), subject_id=member.pk)


def _refuse_while_jobs_hold_text(member: Membership) -> None:
    """They would write back what they had read. The lock keeps waiting runs from starting meanwhile."""
    runs = Run.objects.active().filter(assignment__in=work_of(member).values("assignment"))
    releases = Release.objects.filter(assignment__course=member.course, state=Release.State.UNDER_WAY)
    if any(run.state == Run.State.RUNNING for run in runs.select_for_update()) or releases.exists():
        message = _("A calculation or a release is under way in %(course)s. Try again when it has finished.")
        raise Conflict(message % {"course": member.course})


def _erase_account(account: User) -> None:
    if account.email_is_verified:
        Mail.objects.filter(address=account.email).delete()
    AccountLink.objects.filter(issued_by=account).update(issued_by=None)
    account.delete()
