"""Peer reviews, as an import adds them: all of a grader's scores for one submission are one review."""

from collections import Counter
from decimal import Decimal
from functools import lru_cache, partial
from statistics import median_low
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.marks import MAX_COMMENT_LENGTH, to_hundredths
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.models import Event, Role
from peerassess.lms import formats
from peerassess.lms.transfers.changes import skip
from peerassess.lms.transfers.members import PlannedMember
from peerassess.lms.transfers.questions import PlannedQuestion
from peerassess.lms.transfers.submissions import PlannedSubmission, PlannedSubmissions
from peerassess.refusals import Refused
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.comment_words import recount
from peerassess.reviews.models import Review, Score
from peerassess.submissions.models import Answer
from peerassess.tables import TableError

score_value = lru_cache(maxsize=2048)(to_hundredths)


class _StoredScore(NamedTuple):
    pk: int
    value: Decimal
    comment: str
    levels: list[int]


class _ScoreInFile(NamedTuple):
    grader: PlannedMember
    work: PlannedSubmission
    answer: Answer
    value: Decimal
    comment: str


def why_unscorable(
    submissions: PlannedSubmissions,
    work: PlannedSubmission,
    file: formats.FileContents[Any],
    row: formats.ReviewRow | formats.StaffScoreRow,
) -> str:
    if len(row.comment) > MAX_COMMENT_LENGTH:
        cause = _("a comment may have at most %(limit)s characters") % {"limit": MAX_COMMENT_LENGTH}
        raise TableError(file.file, cause, row.row)
    if work.submission.withdrawn_at or work.submission.final_at > submissions.now:
        return _("the work of %(name)s was withdrawn, or can still change") % {"name": row.answer}
    return ""


class PlannedReviews:
    def __init__(
        self, submissions: PlannedSubmissions, file: formats.FileContents[formats.ReviewRow]
    ) -> None:
        if submissions.assignment.is_feedback_only:
            raise Refused(_("This round is for feedback alone, so it takes no file of scores."))
        if not submissions.assignment.is_peer_reviewed:
            raise Refused(_("Staff grade this assignment alone, so it takes no peer reviews."))
        self.submissions, self.changes = submissions, submissions.changes
        self._reviews: dict[tuple[PlannedMember, PlannedSubmission], int] = {}
        self._unfinished: set[tuple[PlannedMember, PlannedSubmission]] = set()
        self._stored: dict[tuple[int | None, int | None], _StoredScore] = {}
        self._loads: Counter[int] = Counter()
        self._new: list[_ScoreInFile] = []
        self._changed: list[tuple[_StoredScore, _ScoreInFile]] = []
        if submissions.assignment.pk:
            self._load()
        self._take(file)

    def _load(self) -> None:
        submissions = self.submissions
        for pk, grader, submission, state in submissions.assignment.reviews.values_list(
            "pk", "grader", "submission", "state"
        ):
            pair = submissions.members.by_id[grader], submissions.stored[submission]
            self._reviews[pair] = pk
            if state != Review.State.FINISHED:
                self._unfinished.add(pair)
        scores = Score.objects.filter(review__assignment=submissions.assignment)
        for review, answer, *stored in scores.values_list(
            "review", "answer", "pk", "value", "comment", "levels"
        ).iterator():
            self._stored[review, answer] = _StoredScore._make(stored)

    def _take(self, file: formats.FileContents[formats.ReviewRow]) -> None:
        submissions = self.submissions
        rows: dict[tuple[PlannedMember, PlannedSubmission, PlannedQuestion], int] = {}
        for row in file.rows:
            grader, question = (
                submissions.members.known_as(row.grader, Role.STUDENT),
                submissions.questions[row.question],
            )
            work = submissions.find(row.answer) or submissions.add(row.answer)
            first = rows.setdefault((grader, work, question), row.row)
            if reason := why_unscorable(submissions, work, file, row):
                skip(file, row.row, reason)
            elif grader in work.authors:
                skip(file, row.row, _("%(name)s scores their own work") % {"name": grader.member})
            elif (grader, work) in self._unfinished:
                reason = _("%(name)s began this review here, or reported the work")
                skip(file, row.row, reason % {"name": grader.member})
            elif first != row.row:
                skip(file, row.row, _("the same review as in row %(row)s") % {"row": first})
            else:
                answer = work.answers.get(question) or submissions.add_answer(work, question, None)
                self._compare(
                    _ScoreInFile(grader, work, answer, score_value(row.score), row.comment), file, row
                )

    def _compare(
        self, given: _ScoreInFile, file: formats.FileContents[formats.ReviewRow], row: formats.ReviewRow
    ) -> None:
        old = self._stored.get((self._reviews.get((given.grader, given.work)), given.answer.pk))
        if old is None:
            self._new.append(given)
            self.changes.count("reviews", "new")
        elif (old.value, old.comment) == (given.value, given.comment or old.comment):
            self.changes.count("reviews", "same")
            return
        else:
            self._changed.append((old, given))
            detail = _("%(grader)s on %(answer)s") % {"grader": row.grader, "answer": row.answer}
            self.changes.count("reviews", "changed", f"{detail}: {old.value} → {given.value}")
        self.submissions.touch(given.work, file, row)

    def usual_number(self) -> int:
        """How many submissions the typical grader of the file reviewed."""
        pairs = {(given.grader, given.work) for given in self._new}
        return median_low(Counter(grader for grader, _work in pairs).values() or [1])

    def save(self) -> None:
        for batch in self.changes.batches(self._new):
            self._create(batch)
        action = gettext_noop("changed a peer's score from a file")
        line = partial(log.entry, self.submissions.members.actor, action, about=self.submissions.assignment)
        for pairs in self.changes.batches(self._changed):
            scores = [
                Score(
                    pk=old.pk,
                    value=new.value,
                    comment=new.comment or old.comment,
                    levels=old.levels if new.value == old.value else [],
                )
                for old, new in pairs
            ]
            self.changes.update(Score, scores, "value", "comment", "levels")
            # As when a grader corrects a review, so that earlier runs are known to be out of date.
            Review.objects.filter(scores__in=scores).update(finished_at=self.submissions.now)
            Event.objects.bulk_create(
                line(subject_id=new.grader.member.pk, before=old.value, after=new.value) for old, new in pairs
            )
        scored = [*self._new, *(new for _old, new in self._changed)]
        for review_ids in in_batches(
            {self._reviews[each.grader, each.work] for each in scored if each.comment}
        ):
            recount(Review.objects.filter(pk__in=review_ids))
        if self._new:
            shift_loads(self._loads)
            reviewed = self.submissions.assignment.submissions.filter(reviews__state=Review.State.FINISHED)
            reviewed.filter(frozen_at=None).update(frozen_at=self.submissions.now)

    def _create(self, batch: list[_ScoreInFile]) -> None:
        now = self.submissions.now
        reviews = {
            (grader, work): Review(
                assignment_id=self.submissions.assignment.pk,
                submission_id=work.submission.pk,
                grader_id=grader.member.pk,
                state=Review.State.FINISHED,
                opened_at=now,
                finished_at=now,
            )
            for grader, work, *_score in batch
            if (grader, work) not in self._reviews
        }
        self.changes.create(Review, reviews.values())
        self._loads.update(review.submission_id for review in reviews.values())
        self._reviews.update((pair, review.pk) for pair, review in reviews.items())
        scores = (
            Score(review_id=self._reviews[grader, work], answer_id=answer.pk, value=value, comment=comment)
            for grader, work, answer, value, comment in batch
        )
        self.changes.create(Score, scores)
