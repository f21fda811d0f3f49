"""What goes into a run, read at one moment and kept, so that the run can be repeated after later reviews.

Texts are not copied. Answers in the pool are final, and what is erased there is gone from here too.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from io import BytesIO
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import FloatField
from django.db.models.functions import Cast
from django.utils import timezone

import clustering
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.reviews.models import Score
from peerassess.reviews.staff_scores import calibrating_scores
from peerassess.runs.models import QuestionRun, Snapshot
from peerassess.submissions.names import Names
from peerassess.transactions import read_snapshot

PEER_SCORE = np.dtype([("grader", "<i8"), ("answer", "<i8"), ("score", "<f8")])
STAFF_SCORE = np.dtype([("answer", "<i8"), ("score", "<f8")])


@dataclass(frozen=True)
class QuestionInputs:
    """One question as the engines get it. Answers go by their id, and graders by their membership's."""

    prompt: str
    reference: str
    texts: dict[int, str | None]  # With their writers' names hidden. None where the models cannot read one.
    reviews: list[tuple[int, int, float]]  # Grader, answer, score.
    staff_scores: dict[int, float]

    @property
    def text_digest(self) -> str:
        """It differs from the stored one once a text was erased or replaced."""
        digest = sha256()
        for text in self.texts.values():
            digest.update(b"\xff" if text is None else text.encode() + b"\xfe")
        return digest.hexdigest()

    def for_clustering(self) -> clustering.Question[int]:
        texts = {answer: text for answer, text in self.texts.items() if text is not None}
        scores = defaultdict(list)
        for _, answer, score in self.reviews:
            scores[answer].append(score)
        return clustering.Question(
            texts,
            self.prompt,
            self.reference,
            peer_scores={answer: fmean(values) for answer, values in scores.items() if answer in texts},
            staff_scores={answer: score for answer, score in self.staff_scores.items() if answer in texts},
        )


def inputs_of(question_run: QuestionRun) -> QuestionInputs:
    """What the run was given for this question."""
    return _unpack(Snapshot.objects.get(question_run=question_run), question_run.question)


def current_inputs(question: Question) -> QuestionInputs:
    """What a run would be given now."""
    with read_snapshot():
        return _unpack(_capture(question), question)


def is_unchanged(question: Question, question_run: QuestionRun | None) -> bool:
    """Whether a run would now be given the same as then. A question without answers has no question run."""
    now = current_inputs(question)
    if question_run is None:
        return not now.texts
    then = question_run.snapshot
    scores = np.load(BytesIO(then.arrays))
    return (
        (then.prompt, then.reference) == (now.prompt, now.reference)
        and question_run.text_digest == now.text_digest
        and scores["answers"].tolist() == list(now.texts)
        and sorted(scores["peers"].tolist()) == sorted(now.reviews)
        and dict(scores["staff"].tolist()) == now.staff_scores
    )


def take_snapshots(assignment: Assignment) -> tuple[datetime, list[Snapshot]]:
    """Unsaved snapshots, each with its unsaved question run, of the questions that have answers."""
    with read_snapshot():
        moment = timezone.now()
        # By the moment and not the clock: a deadline may pass between two questions.
        snapshots = [_capture(question, moment) for question in assignment.questions.all()]
    return moment, [snapshot for snapshot in snapshots if snapshot.question_run.answers]


def _capture(question: Question, moment: datetime | None = None) -> Snapshot:
    pool = question.answers.in_pool().filter(submission__final_at__lte=moment or timezone.now())
    answers = np.array(sorted(pool.values_list("pk", flat=True)), "<i8")
    scores = Score.objects.counted().filter(answer__question=question, value__isnull=False)
    rows = scores.values_list("review__grader_id", "answer_id", Cast("value", FloatField()))
    peers = np.array(list(rows), PEER_SCORE)
    staff = np.array(list(calibrating_scores(question).items()), STAFF_SCORE)
    peers, staff = (each[np.isin(each["answer"], answers)] for each in (peers, staff))

    packed = BytesIO()
    np.savez_compressed(packed, answers=answers, peers=peers, staff=staff)
    question_run = QuestionRun(
        question=question, answers=len(answers), peer_scores=len(peers), staff_scores=len(staff)
    )
    return Snapshot(
        question_run=question_run,
        prompt=question.prompt,
        reference=question.reference,
        arrays=packed.getvalue(),
    )


def _unpack(snapshot: Snapshot, question: Question) -> QuestionInputs:
    arrays = np.load(BytesIO(snapshot.arrays))
    texts: dict[int, str | None] = dict.fromkeys(arrays["answers"].tolist())
    writers = _writers_by_submission(question)
    for answer in question.answers.iterator():
        if answer.pk in texts and (text := answer.readable_text) is not None:
            texts[answer.pk] = Names.of(writers[answer.submission_id]).mask(text)
    return QuestionInputs(
        snapshot.prompt, snapshot.reference, texts, arrays["peers"].tolist(), dict(arrays["staff"].tolist())
    )


def _writers_by_submission(question: Question) -> dict[int, list[Any]]:
    """As the roster has them, and as they call themselves."""
    writers = defaultdict(list)
    fields = ("name", "email", "login", "student_id", "user__name", "user__email", "user__username")
    for relation in ("submissions", "former_submissions"):
        members = Membership.objects.filter(**{f"{relation}__assignment": question.assignment_id})
        for row in members.values_list(relation, *fields, named=True):
            writers[row[0]].append(row)
            if row.user__name is not None:
                writers[row[0]].append(
                    row._replace(name=row.user__name, email=row.user__email, login=row.user__username)
                )
    return writers
