"""Erasing what one member of a course wrote, and what the models derived from it.

Work that has another author stays, since it is theirs too, with this one's name masked in it.
"""

from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from peerassess.assignments.teams import team_id_in_sql
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Membership, Team
from peerassess.privacy.groupings import forget_words, mask_group_names, ungroup
from peerassess.privacy.rewriting import (
    blank,
    blank_comments,
    move_anchors,
    rewrite_reasons,
    rewrite_rows,
    rewrite_work,
)
from peerassess.reviews.allocation.loads import cancel, free_leases
from peerassess.reviews.models import Flag, Rating
from peerassess.runs.encoders import delete_vectors
from peerassess.submissions.attachments import delete_attachments
from peerassess.submissions.models import Attachment, Draft, KeptText, Submission
from peerassess.submissions.names import Names
from peerassess.submissions.unnaming import unname


def erase_writings(member: Membership, names: Names) -> None:
    others = member.course.members.filter(erased_at=None).exclude(pk=member.pk)
    for work in work_of(member).select_related("assignment"):
        is_shared = others.filter(Q(submissions=work) | Q(versions__submission=work)).exists()
        if is_shared:
            move_anchors(work, names)
            rewrite_work(work, names.mask)
            _unname_files(Attachment.objects.filter(versions__submission=work), member, names)
        else:
            _erase_work(work)
        rewrite_rows(
            Rating.objects.filter(review__submission=work), names.mask if is_shared else blank, "reply"
        )
        for answer in work.answers.select_related("question"):
            forget_words(answer, names.mask if is_shared else blank, names)
    mask_group_names(member.course, names)
    _erase_drafts(member, names, others)
    _erase_reviews(member)
    # What is left of their uploads belongs to a team that they were in when it handed nothing in.
    _unname_files(member.attachments.all(), member, names)
    rewrite_reasons(others.filter(submissions__in=work_of(member)), names.mask)
    rewrite_reasons(Membership.objects.filter(pk=member.pk), blank)
    member.appeals.filter(outcome="").exclude(answer__submission__authors__in=others).delete()
    member.appeals.update(reason="")
    member.team_assessments.update(note="")


def work_of(member: Membership) -> QuerySet[Submission]:
    """All that they had a hand in."""
    return Submission.objects.filter(
        Q(pk__in=member.authorships.values("submission")) | Q(pk__in=member.former_submissions.values("pk"))
    )


def _erase_work(work: Submission) -> None:
    rewrite_work(work, blank)
    work.answers.update(is_opaque=True)
    files = Attachment.objects.filter(versions__submission=work)
    delete_attachments(Attachment.objects.filter(pk__in=files.values("pk")))
    ungroup(work)
    transaction.on_commit(partial(delete_vectors, work.assignment))
    # Once reviewing is over it stays in the pool: its scores are what its reviewers are graded on.
    if not class_timeline(work.assignment).is_over:
        Submission.objects.filter(pk=work.pk, withdrawn_at=None).update(withdrawn_at=timezone.now())


def _erase_drafts(member: Membership, names: Names, others: QuerySet[Membership]) -> None:
    ever = Q(pk__in=member.former_teams.values("team")) | Q(pk__in=member.fixed_teams.values("team"))
    teams = Team.objects.filter(Q(members=member) | ever)
    drafts = Draft.objects.filter(Q(member=member) | Q(team__in=teams))
    # Others may be revising what they once wrote together.
    rewrite_rows(member.former_drafts.all(), names.mask, "texts")
    member.former_drafts.update(history=[])
    teammates = others.annotate(team_there=team_id_in_sql(OuterRef(OuterRef("assignment"))))
    shared = drafts.filter(Exists(teammates.filter(team_there=OuterRef("team"))))
    own = drafts.exclude(pk__in=shared.values("pk"))
    delete_attachments(Attachment.objects.filter(draft__in=own, versions=None))
    own.delete()
    rewrite_rows(shared, names.mask, "texts")
    shared.update(history=[])
    member.kept_texts.all().delete()
    copies = KeptText.objects.filter(assignment__course=member.course, assignment__in_teams=True)
    in_their_teams = Q(member__team__in=teams) | Q(member__former_teams__team__in=teams)
    rewrite_rows(copies.filter(in_their_teams | Q(member__fixed_teams__team__in=teams)), names.mask, "texts")
    _unname_files(Attachment.objects.filter(draft__in=shared), member, names)
    for team in teams.distinct():
        if names.found_in(team.name):
            Team.objects.filter(pk=team.pk).update(name=f"{names.mask(team.name)[:180]} {team.pk}")


def _erase_reviews(member: Membership) -> None:
    cancel(member.reviews.peer().unfinished().select_for_update(no_key=True).order_by("pk"))
    free_leases(member)
    member.reviews.update(draft={}, decline_reason="")
    member.practice_reviews.update(comment="")
    blank_comments(member)
    Flag.objects.filter(raised_by=member).delete()
    Flag.objects.filter(review__grader=member).update(reason="")
    # A reply may quote the review. The ratings stay, as reviewers' grades rest on them.
    Rating.objects.filter(Q(author=member) | Q(review__grader=member)).update(reply="")


def _unname_files(files: QuerySet[Attachment], member: Membership, names: Names) -> None:
    for file in files.distinct():
        unname(file, member, names)
