"""Answers as each kind of reader gets them, for components/answer.html."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.submissions.authors import names_of
from peerassess.submissions.models import Answer, Attachment, Authorship, Draft, Submission, Version
from peerassess.submissions.names import Names
from peerassess.submissions.shown_attachments import ShownAttachment, shown_attachment
from peerassess.word_count import count_words


@dataclass(frozen=True)
class ShownAnswer:
    text: str
    attachments: tuple[ShownAttachment, ...] = ()
    is_opaque: bool = False
    words: int = 0  # As it was typed, before any name was hidden.

    @property
    def is_blank(self) -> bool:
        return not (self.text.strip() or self.attachments or self.is_opaque)


def answers_for_peer(submission: Submission) -> dict[int, ShownAnswer]:
    """By question id, with nothing that tells who wrote them."""
    return _answers(submission, writers_of(submission))


def answers_for_author(submission: Submission) -> dict[int, ShownAnswer]:
    return _answers(submission, None)


def answer_for_staff(answer: Answer, *, masked: bool = False) -> ShownAnswer:
    names = writers_of(answer.submission) if masked else None
    assignment_id = answer.submission.assignment.public_id
    return shown_answer(assignment_id, answer.text, answer.attachments.all(), names, answer.is_opaque)


def writers_of(submission: Submission) -> Names:
    return writers_of_all([submission])


def writers_of_all(submissions: Sequence[Submission]) -> Names:
    """Of a piece of work and its earlier versions. The words that are kept are those of the first."""
    authors = Authorship.objects.filter(submission__in=submissions).values("member")
    former = Submission.former_authors.through.objects.filter(submission__in=submissions).values("membership")
    writers = Membership.objects.filter(pk__in=authors.union(former)).select_related("user")
    return names_of(writers).keeping(submissions[0].kept_words)


def shown_answer(
    assignment_id: str,
    text: str,
    attachments: Iterable[Attachment],
    hiding: Names | None,
    is_opaque: bool = False,
) -> ShownAnswer:
    shown = tuple(
        shown_attachment(assignment_id, attachment, number, hiding)
        for number, attachment in enumerate(attachments, 1)
    )
    return ShownAnswer(hiding.mask(text) if hiding else text, shown, is_opaque, count_words(text))


def _answers(submission: Submission, hiding: Names | None) -> dict[int, ShownAnswer]:
    files = list(Attachment.objects.filter(answer__submission=submission))
    return {
        answer.question_id: shown_answer(
            submission.assignment.public_id,
            answer.text,
            [file for file in files if file.answer_id == answer.pk],
            hiding,
            answer.is_opaque,
        )
        for answer in submission.answers.defer("attachment_text")
    }


def shown_copy(
    assignment: Assignment, questions: Iterable[Question], copy: Draft | Version, hiding: Names | None = None
) -> list[tuple[Question, ShownAnswer]]:
    """A draft or an earlier version, question by question."""
    files = list(copy.attachments.all())
    return [
        (
            question,
            shown_answer(
                assignment.public_id,
                copy.texts.get(str(question.pk), ""),
                [file for file in files if file.question_id == question.pk],
                hiding,
            ),
        )
        for question in questions
    ]
