"""Staff scores, as an import adds them. They count as given by hand, unless marked as penalties."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from django.utils.translation import gettext as _

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import RubricItem
from peerassess.courses.models import Role
from peerassess.lms import formats
from peerassess.lms.transfers.changes import skip
from peerassess.lms.transfers.members import PlannedMember
from peerassess.lms.transfers.questions import PlannedQuestion
from peerassess.lms.transfers.reviews import score_value, why_unscorable
from peerassess.lms.transfers.submissions import PlannedSubmission, PlannedSubmissions
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import Origin, score_answers

_REPLACED = ("id", "value", "levels", "items", "comment", "origin", "is_decisive")


class PlannedStaffScores:
    def __init__(
        self, submissions: PlannedSubmissions, file: formats.FileContents[formats.StaffScoreRow]
    ) -> None:
        self.changes = submissions.changes
        self._marks: dict[tuple[PlannedMember, PlannedQuestion, Origin], dict[PlannedSubmission, Mark]] = (
            defaultdict(dict)
        )
        stored = _stored_marks(submissions)
        for (marker, question, work), rows in _rows_by_score(submissions, file).items():
            # A marker has one score for an answer, so unnamed scores for the same answer are averaged.
            value = score_value(fmean(row.score for row in rows))
            old, was_penalty = stored.get((marker.member.pk, work.answers[question].pk), (None, False))
            is_penalty = any(row.is_penalty for row in rows)
            mark = Mark(value, comment=rows[-1].comment or (old.comment if old else ""))
            if old and old.value == value:  # Its levels and items still add up to it.
                mark = replace(old, comment=mark.comment)
            if mark == old and (was_penalty or not is_penalty):
                self.changes.count("staff", "same")
                continue
            self._marks[marker, question, Origin.PENALTY if is_penalty else Origin.HAND][work] = mark
            submissions.touch(work, file, rows[0])
            if old:
                detail = _("%(grader)s on %(answer)s") % {"grader": marker.member, "answer": rows[0].answer}
                self.changes.count("staff", "changed", f"{detail}: {old.value} → {value}")
            else:
                self.changes.count("staff", "new")

    def save(self) -> None:
        for (marker, question, origin), marks in self._marks.items():
            for batch in self.changes.batches(marks.items()):
                by_id = {work.answers[question].pk: mark for work, mark in batch}
                # A new score takes the place of the marker's earlier one, as a new row.
                theirs = marker.member.staff_scores.filter(answer__in=by_id).exclude(origin=Origin.APPEAL)
                before = {each.pop("answer"): each for each in theirs.values("answer", *_REPLACED)}
                score_answers(marker.member, question.question, by_id, origin)
                for pk, answer in theirs.values_list("pk", "answer"):
                    if answer in before:
                        self.changes.journal.changed(StaffScore, pk, before[answer])
                    else:
                        self.changes.journal.added(StaffScore, [pk])


def _stored_marks(submissions: PlannedSubmissions) -> dict[tuple[int, int], tuple[Mark, bool]]:
    """By marker and answer, each with whether it is a penalty."""
    if not submissions.assignment.pk:
        return {}
    scores = StaffScore.objects.filter(answer__question__assignment=submissions.assignment).exclude(
        origin=Origin.APPEAL
    )
    rows = scores.values_list("marker", "answer", "value", "levels", "comment", "items", "origin")
    rubric_items = RubricItem.objects.live().filter(question__assignment=submissions.assignment)
    live = set(rubric_items.values_list("pk", flat=True))  # A deleted item cannot be given again.
    return {
        (marker, answer): (
            Mark(value, tuple(levels), comment, tuple(pk for pk in items if pk in live)),
            origin == Origin.PENALTY,
        )
        for marker, answer, value, levels, comment, items, origin in rows
    }


def _rows_by_score(
    submissions: PlannedSubmissions, file: formats.FileContents[formats.StaffScoreRow]
) -> dict[tuple[PlannedMember, PlannedQuestion, PlannedSubmission], list[formats.StaffScoreRow]]:
    members, rows = submissions.members, defaultdict(list)
    for row in file.rows:
        question, work = submissions.questions[row.question], submissions.find(row.answer)
        if work is None or question not in work.answers:
            skip(file, row.row, _("there is no answer “%(name)s” to this question") % {"name": row.answer})
        elif reason := why_unscorable(submissions, work, file, row):
            skip(file, row.row, reason)
        else:
            marker = (
                members.known_as(row.staff, Role.ASSISTANT) if row.staff else members.by_id[members.actor.pk]
            )
            rows[marker, question, work].append(row)
    return rows
