"""The kept row gets the other's account, work, reviews and grades. Nothing is deleted: what one student
cannot have twice is set aside with the other row, which leaves the roster and keeps its address, so that a
file with that address still finds the student."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import FixedTeam
from peerassess.assignments.teams import fix_teams
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.courses.roster import IDENTIFIERS, RosterEntry, lock_roster
from peerassess.grades.models import Release
from peerassess.lms.lti.models import Enrolment
from peerassess.lms.merging.belongings import Belonging, Division
from peerassess.lms.merging.preview import MergePreview, describe, gained_details
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.allocation.loads import cancel
from peerassess.reviews.models import FormerTeam, Review, Separation
from peerassess.reviews.moderation import exclude_review
from peerassess.submissions.kept_texts import set_aside
from peerassess.submissions.models import Authorship, Draft, KeptText, Submission
from peerassess.workflows.roster import save_roster, settle

Status = Membership.Status


def preview_merge(kept: Membership, other: Membership) -> MergePreview:
    _check(kept, other)
    return describe(Division(kept, other))


@transaction.atomic
def merge_students(instructor: Membership, kept: Membership, other: Membership, fingerprint: str) -> None:
    """`fingerprint` is that of the preview."""
    lock_roster(instructor.course)
    for member in (kept, other):  # Leasing a review locks the row too.
        member.refresh_from_db(from_queryset=Membership.objects.select_for_update(no_key=True))
    _check(kept, other)
    division = Division(kept, other)
    if describe(division).fingerprint != fingerprint:
        raise Conflict(_("One of the two rows has changed since the preview. Look at it again."))
    _fix_teams(kept, other)
    division = Division(kept, other)
    _exchange(division)
    _keep_texts(division)
    _settle_reviews(instructor, division)
    _keep_apart(kept, other)
    _keep_held_back(kept, other)
    _join_details(instructor, kept, other)
    action = gettext_noop("merged two rows of the roster")
    log.record_each(instructor, action, [kept.pk, other.pk], before={"row": other.pk}, after={"row": kept.pk})


def _check(kept: Membership, other: Membership) -> None:
    if kept == other:
        raise Refused(_("Choose two different rows."))
    if kept.is_staff or other.is_staff or kept.erased_at or other.erased_at:
        raise Refused(_("Only students' rows can be merged, and none that was erased."))
    if kept.status != Status.ACTIVE:
        raise Refused(_("The row that you keep must be on the roster, and that of %s is not.") % kept)
    if other.status not in (Status.ACTIVE, Status.DROPPED):
        raise Conflict(_("%s is no longer on the roster.") % other)
    if Enrolment.objects.filter(member__in=[kept, other], is_confirmed=True).count() > 1:
        raise Refused(_("The learning platform knows these as two different people."))
    if Release.objects.filter(assignment__course=kept.course_id, state=Release.State.UNDER_WAY).exists():
        raise Conflict(_("Grades are being released. Try again when that has finished."))


def _fix_teams(*members: Membership) -> None:
    """Work stays with the team that wrote it, whichever team the student ends up in."""
    written = Authorship.objects.filter(member__in=members, assignment__in_teams=True)
    rows = written.values_list("assignment", "member", "submission__team")
    fix_teams(
        FixedTeam(assignment_id=assignment, member_id=member, team_id=team)
        for assignment, member, team in rows
    )


def _keep_texts(division: Division) -> None:
    kept = division.kept
    authorships = Authorship.objects.filter(pk__in=division.set_aside(Authorship))
    for work in Submission.objects.filter(authorships__in=authorships).exclude(authors=kept):
        if texts := {str(pk): text for pk, text in work.answers.values_list("question", "text") if text}:
            reason = KeptText.Reason.MOVED if work.team_id else KeptText.Reason.MERGED
            kept.kept_texts.create(
                assignment=work.assignment, texts=texts, saved_at=work.handed_in_at, reason=reason
            )
        kept.former_submissions.add(work)  # So that they never review it.
    for draft in Draft.objects.filter(pk__in=division.set_aside(Draft)):
        set_aside(draft, kept, KeptText.Reason.MERGED)


def _exchange(division: Division) -> None:
    """By way of a third row, since two rows of a unique constraint cannot change places at once."""
    between = Membership.objects.create(course=division.kept.course, status=Status.MERGED)
    _give(division.displaced, between)
    _give(division.moved, division.kept)
    _give(division.displaced, division.other)
    between.delete()


def _give(belongings: list[Belonging], member: Membership) -> None:
    for model, field, pk in belongings:
        model._base_manager.filter(pk=pk).update(**{field: member})


def _settle_reviews(instructor: Membership, division: Division) -> None:
    aside = Review.objects.filter(pk__in=division.set_aside(Review))
    cancel(aside.peer().unfinished().select_for_update(no_key=True))
    for review in aside.done():
        exclude_review(instructor, review, _("Two rows of the roster were one student."))


def _keep_apart(kept: Membership, other: Membership) -> None:
    """From whoever, and from whichever team, the other row was not to review."""
    pairs = Separation.objects.filter(Q(first=other) | Q(second=other))
    for pk in {pk for pair in pairs.values_list("first", "second") for pk in pair} - {kept.pk, other.pk}:
        Separation.objects.get_or_create(
            course=kept.course, first_id=min(pk, kept.pk), second_id=max(pk, kept.pk)
        )
    pairs.delete()
    if kept.team_id and other.team_id not in (None, kept.team_id):
        FormerTeam.objects.get_or_create(member=kept, team_id=other.team_id)


def _keep_held_back(kept: Membership, other: Membership) -> None:
    """A release lists them by id, which is no relation that `Division` could find."""
    for release in Release.objects.filter(assignment__course=kept.course_id, holds_back=True):
        if other.pk in release.held_back:
            release.held_back = sorted({*release.held_back, kept.pk} - {other.pk})
            release.save(update_fields=["held_back"])


def _join_details(instructor: Membership, kept: Membership, other: Membership) -> None:
    gained = gained_details(kept, other)
    kept.user = kept.user or other.user
    for name in IDENTIFIERS:
        if name in gained:
            setattr(other, name, "")
    other.user, other.section, other.team = None, None, None
    other.status, other.merged_into = Status.MERGED, kept
    other.save()
    kept.save(update_fields=["user"])
    save_roster(instructor, [RosterEntry(kept.pk, **gained)])  # type: ignore[arg-type]
    kept.refresh_from_db()
    for member in (other, kept):
        settle(member)
