"""The work that a student or team revises."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet

from peerassess.assignments.models import Assignment
from peerassess.assignments.revisions import earlier_rounds
from peerassess.submissions.models import Attachment, Authorship, Submission


@dataclass(frozen=True)
class EarlierWork:
    submission: Submission
    questions: dict[int, int]  # The id of its question, by that of the revision's.

    def texts(self) -> dict[str, str]:
        """Keyed as in the revision's `Draft.texts`."""
        written = dict(self.submission.answers.values_list("question", "text"))
        return {str(pk): written[to] for pk, to in sorted(self.questions.items()) if written.get(to)}

    def files(self) -> QuerySet[Attachment]:
        questions = self.questions.values()
        return Attachment.objects.filter(answer__submission=self.submission, question__in=questions)


def earlier_work(
    revision: Assignment, writer_ids: Collection[int], team_id: int | None
) -> EarlierWork | None:
    """What these writers handed in last, in the rounds that lead to this one."""
    for each in earlier_rounds(revision):
        theirs = each.assignment.authorships.filter(member__in=writer_ids).values("submission")
        written = authors_and_teams(Authorship.objects.filter(submission__in=theirs))
        if pk := continued(written, set(writer_ids), team_id):
            return EarlierWork(each.assignment.submissions.get(pk=pk), each.questions)
    return None


def revised_by(submission: Submission) -> EarlierWork | None:
    if submission.assignment.revises_id is None:
        return None
    authors = list(submission.authorships.values_list("member", flat=True))
    return earlier_work(submission.assignment, authors, submission.team_id)


def authors_and_teams(authorships: QuerySet[Authorship]) -> dict[int, tuple[set[int], int | None]]:
    """By submission id, the ids of its authors and of its team."""
    authors, teams = defaultdict(set), {}
    for pk, member_id, team_id in authorships.values_list("submission", "member", "submission__team"):
        authors[pk].add(member_id)
        teams[pk] = team_id
    return {pk: (authors[pk], teams[pk]) for pk in authors}


def continued(
    written: dict[int, tuple[set[int], int | None]], writer_ids: set[int], team_id: int | None
) -> int | None:
    """Of the work that any of the writers had a hand in, the id of that which they go on with.

    A team keeps its work when members come and go. Any other must be the only one that is theirs alone.
    """
    of_team = [pk for pk, (_authors, team) in written.items() if team_id and team == team_id]
    found = of_team or [pk for pk, (authors, _team) in written.items() if authors <= writer_ids]
    return found[0] if len(found) == 1 else None


def change_note_of(submission: Submission) -> str:
    """As it was handed in, with no name hidden."""
    version = submission.versions.last()
    return version.change_note if version else ""
