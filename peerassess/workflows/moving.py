"""Moving one student to another team for one assignment, when there is work that this touches."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from django.db import transaction
from django.db.models import Q
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess import clock
from peerassess.assignments.deadlines import Calendar
from peerassess.assignments.models import Assignment, FixedTeam
from peerassess.assignments.teams import fix_teams, members_of, students_of, team_id_in
from peerassess.assignments.timeline import Timeline
from peerassess.courses import log
from peerassess.courses.models import Membership, Team
from peerassess.courses.roster import lock_roster
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.allocation.holding_back import drop_needless_holds
from peerassess.reviews.allocation.loads import cancel, free_leases
from peerassess.reviews.models import FormerTeam, Review, ReviewQuerySet
from peerassess.submissions import drafts, team_work
from peerassess.submissions.access import own_submission
from peerassess.submissions.kept_texts import set_aside
from peerassess.submissions.models import Draft, KeptText, Submission
from peerassess.submissions.timing import sync_final_at


@dataclass(frozen=True)
class TeamMove:
    """A move that is possible, and all that it touches. A team of None is working alone."""

    assignment: Assignment
    student: Membership
    old_team: Team | None
    new_team: Team | None
    left_behind: list[Membership]  # Also teammates who have dropped the course, and may come back.
    joined: list[Membership]
    draft: Draft | None
    has_unsent_draft: bool
    own_work: Submission | None
    joined_work: Submission | None

    @property
    def brings_work(self) -> bool:
        return bool(self.own_work) and not self.left_behind and not self.joined_work

    @property
    def brings_draft(self) -> bool:
        return self.brings_work or (self.has_unsent_draft and not self.left_behind)

    @property
    def work_afterwards(self) -> Submission | None:
        return self.own_work if self.brings_work else self.joined_work

    @property
    def calendar_afterwards(self) -> Calendar:
        place = FixedTeam(assignment=self.assignment, member=self.student, team=self.new_team)
        return Calendar.of([self.assignment], supposing=[place])

    @property
    def notes(self) -> list[str]:
        """What becomes of each text, and of the deadlines."""
        names = {"name": self.student, "old": self.old_team, "new": self.new_team}
        return [*(note % names for note in _notes_on_work(self)), *_notes_on_dates(self)]

    @property
    def fingerprint(self) -> str:
        return sha256(repr(self.notes).encode()).hexdigest()[:16]


def plan_move(assignment: Assignment, student: Membership, team: Team | None) -> TeamMove:
    """It changes nothing, and refuses what `move_student` would."""
    if not assignment.in_teams:
        raise Refused(_("Students hand in alone in this assignment."))
    if not assignment.course.members.students().filter(pk=student.pk).exists():
        raise Refused(_("Only a student on the roster can be moved."))
    old_id = team_id_in(assignment, student)
    if old_id == (team and team.pk):
        raise Conflict(_("That is where %s is already.") % student)
    draft = drafts.draft_of(student, assignment)
    move = TeamMove(
        assignment,
        student,
        old_team=Team.objects.filter(pk=old_id or 0).first(),
        new_team=team,
        left_behind=list(members_of(assignment, old_id).exclude(pk=student.pk)) if old_id else [],
        joined=list(students_of(assignment, team.pk)) if team else [],
        draft=draft,
        has_unsent_draft=draft is not None and drafts.unsent_drafts().filter(pk=draft.pk).exists(),
        own_work=own_submission(student, assignment),
        joined_work=assignment.submissions.filter(team=team).first() if team else None,
    )
    _refuse_if_unfair(move)
    return move


@transaction.atomic
def move_student(
    instructor: Membership, assignment: Assignment, student: Membership, team: Team | None, fingerprint: str
) -> TeamMove:
    """`fingerprint` is that of the plan which the instructor read."""
    lock_roster(instructor.course)
    drafts.locked_draft(student, assignment)
    list(assignment.drafts.filter(team=(team and team.pk) or 0).select_for_update().values_list("pk"))
    # Leasing a review locks its grader's row, so nobody takes this work between the check and the move.
    joined = students_of(assignment, team.pk).values("pk") if team else []
    concerned = Membership.objects.filter(Q(pk=student.pk) | Q(pk__in=joined))
    list(concerned.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    move = plan_move(assignment, student, team)
    if move.fingerprint != fingerprint:
        raise Conflict(_("The work has changed since you looked. Read again what the move would do."))
    _bar_from_reviewing(move)
    _move_draft(move)
    _move_work(move)
    fix_teams([FixedTeam(assignment=assignment, member=student, team=team)], replace=True)
    sync_final_at(assignment)
    drop_needless_holds(assignment)
    for member in [student, *move.joined]:
        free_leases(member)
    before, after = (str(each or "") for each in (move.old_team, team))
    action = gettext_noop("moved a student to another team")
    log.record(instructor, action, about=assignment, subject_id=student.pk, before=before, after=after)
    return move


def _reviews_opened(move: TeamMove) -> ReviewQuerySet:
    """By anyone in the team as it will be."""
    reviews = Review.objects.peer().filter(
        assignment=move.assignment, grader__in=[move.student, *move.joined]
    )
    return reviews.filter(Q(opened_at__isnull=False) | Q(state=Review.State.FINISHED))


def _refuse_if_unfair(move: TeamMove) -> None:
    if move.new_team is None and move.brings_draft:
        raise Refused(_("%s works alone already, as nobody else is in the team.") % move.student)
    work, reviews = move.work_afterwards, _reviews_opened(move)
    if work and (review := reviews.filter(submission=work).first()):
        raise Refused(_("%s has reviewed this work, and so cannot become its author.") % review.grader)
    timeline = Timeline(
        move.assignment, move.calendar_afterwards.deadlines(move.assignment, move.student), clock.now()
    )
    can_change = work.frozen_at is None and not timeline.is_late if work else timeline.can_hand_in
    if can_change and (review := reviews.first()):
        message = _("%s has read classmates' answers as a reviewer, and could then still change their own.")
        raise Refused(message % review.grader)


def _notes_on_work(move: TeamMove) -> Iterator[str]:
    if move.brings_work:
        yield _("The work that %(name)s handed in comes along, and counts for everyone in %(new)s.")
    elif move.own_work and any(each.status == Membership.Status.ACTIVE for each in move.left_behind):
        yield _(
            "What %(old)s handed in stays with them, and no longer counts for %(name)s. Its "
            "receipts can still be read."
        )
    elif move.own_work:
        yield _(
            "The work that %(name)s handed in is withdrawn, and gets no grade. Its receipts "
            "can still be read."
        )
    if move.brings_draft:
        yield _("The draft of %(name)s is added to that of %(new)s, with its files. No text is replaced.")
    elif move.has_unsent_draft:
        yield _("The draft stays with %(old)s, with its files. %(name)s keeps a copy of its text.")
    if move.joined_work:
        yield _("%(name)s becomes an author of what %(new)s has handed in, and shares its grade.")
    elif not move.brings_work:
        yield _("Afterwards, nothing that counts for %(name)s has been handed in yet.")
    if move.assignment.released_at:
        yield _("Students see the grades that were released until you release again.")


def _notes_on_dates(move: TeamMove) -> Iterator[str]:
    """A team has the longest extension of its members."""
    calendars = Calendar.of([move.assignment]), move.calendar_afterwards
    teams = [(move.old_team, move.left_behind), (move.new_team, move.joined)]
    for name, member in [
        (move.student.name, move.student),
        *((str(team), its[0]) for team, its in teams if its),
    ]:
        before, after = (calendar.deadlines(move.assignment, member).submit_by for calendar in calendars)
        if before != after:
            dates = {"before": _local(before, move), "after": _local(after, move)}
            yield _("The deadline of %(name)s moves from %(before)s to %(after)s.") % (dates | {"name": name})


def _local(moment: datetime, move: TeamMove) -> str:
    return date_format(moment.astimezone(move.assignment.course.zone), "j M Y, H:i")


def _bar_from_reviewing(move: TeamMove) -> None:
    """Whoever could read a text as a teammate never reviews it, in whichever team it ends up."""
    if move.old_team is None:
        return
    barred = [FormerTeam(member=move.student, team=move.old_team)]
    if move.brings_draft and move.new_team:
        readers = Membership.objects.filter(Q(team=move.old_team) | Q(former_teams__team=move.old_team))
        barred += [FormerTeam(member=each, team=move.new_team) for each in readers.distinct()]
    FormerTeam.objects.bulk_create(barred, ignore_conflicts=True)


def _move_draft(move: TeamMove) -> None:
    assignment, student = move.assignment, move.student
    left = drafts.locked_draft(student, assignment)
    # Staff could otherwise accept the old team's text as the new one's.
    assignment.kept_texts.filter(member=student).update(reason=KeptText.Reason.MOVED)
    draft = team_work.change_drafts(assignment, student, left, move.new_team.pk if move.new_team else None)
    if move.brings_draft:
        team_work.add_to_draft(draft, left)
    if not move.left_behind:
        left.delete()
    elif move.has_unsent_draft:
        set_aside(left, student, KeptText.Reason.MOVED)
        fix_teams(
            FixedTeam(assignment=assignment, member=each, team=move.old_team) for each in move.left_behind
        )


def _move_work(move: TeamMove) -> None:
    own, work = move.own_work, move.work_afterwards
    if own and not move.left_behind:
        own.team = move.new_team if move.brings_work else None
        own.save(update_fields=["team"])
    if own and not move.brings_work:
        team_work.remove_author(own, move.student)
    if work:
        team_work.add_authors(work, move.joined if move.brings_work else [move.student])
        if _reviews_opened(move).exists():  # As `begin_reviewing` did for the work that they had then.
            Submission.objects.filter(pk=work.pk).note_authors_reviewing()
    touched = Submission.objects.filter(pk__in=[each.pk for each in (own, work) if each])
    team_work.withdraw_if_authorless(touched)
    of_withdrawn = (
        Review.objects.peer().unfinished().filter(submission__in=touched.exclude(withdrawn_at=None))
    )
    cancel(of_withdrawn.select_for_update(no_key=True).order_by("pk"))
