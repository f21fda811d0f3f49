"""An essay's way from draft to grade: comments on passages, ratings, a revision and its reviews."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from random import Random

import docx
from django.core.files.base import ContentFile

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.demo.commenting import comment_on_words, not_yet_said
from peerassess.demo.marks import mark_near
from peerassess.demo.people import DemoStudent
from peerassess.demo.plans import Step, TermCalendar
from peerassess.demo.writing_script import EssayScript, ScriptedText
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.releasing.releases import release_grades
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.asked_comments import topics_of
from peerassess.reviews.models import Rating, Review
from peerassess.reviews.writing import finish_review
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.models import CHANGE_NOTE
from peerassess.workflows.purposes import PURPOSES, start_assignment
from peerassess.workflows.setup import publish
from peerassess.workflows.timing import change_assignment

Helpfulness = Rating.Helpfulness
WORD_USERS = 3  # Each file is cleaned by a process of its own, and the demo should start quickly.


@dataclass
class Essay:
    paragraphs: list[ScriptedText]
    improved: list[ScriptedText] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        return [
            each.text.replace(each.weak, each.better) if each in self.improved else each.text
            for each in self.paragraphs
        ]

    @property
    def worth(self) -> float:
        return 5 + 4.5 * len(self.improved) / len(self.paragraphs)

    @property
    def change_note(self) -> str:
        if not self.improved:
            return "I read the comments, but decided to keep my wording."
        return (
            f"I replaced the passages that did not convince my reviewers, such as “{self.improved[0].weak}”"
        )


@dataclass
class EssayWithRevision:
    script: EssayScript
    instructor: Membership
    students: list[DemoStudent]
    random: Random
    draft: Assignment = field(init=False)
    revision: Assignment = field(init=False)
    essays: dict[Membership, Essay] = field(default_factory=dict)

    def steps(self) -> Iterator[Step]:
        yield -22, self.write_drafts
        yield -18, lambda: self.review(self.draft)
        yield -14, lambda: self.rate(self.draft)
        yield -14, self.revise
        yield -10, lambda: self.review(self.revision)
        yield -6, lambda: self.rate(self.revision)

    def set_up(self, calendar: TermCalendar) -> None:
        on = calendar.evening_of
        self.draft = start_assignment(
            self.instructor,
            PURPOSES["essay"],
            title=self.script.title,
            prompt=self.script.prompt,
            min_comment_words=15,
            opens_at=on(-27),
            submit_by=on(-20),
            review_by=on(-16),
            encoder="lexical",
        )
        self.revision = self.draft.revisions.get()
        change_assignment(self.instructor, self.revision, submit_by=on(-12), review_by=on(-8), rating_days=4)

    def write_drafts(self) -> None:
        for student in self.students:
            parts = self.script.parts
            self.essays[student.member] = Essay([self.random.choice(part.paragraphs) for part in parts])
        self._hand_in(self.draft)

    def revise(self) -> None:
        for student in self.students:
            essay = self.essays[student.member]
            essay.improved = [
                each for each in essay.paragraphs if self.random.random() < 0.3 + student.skill / 2
            ]
        self._hand_in(self.revision)

    def review(self, assignment: Assignment) -> None:
        assignment.refresh_from_db()
        for student in self.random.sample(self.students, len(self.students)):
            for _ in range(assignment.reviews_required):
                self._write(student, lease_review(student.member, assignment))

    def rate(self, assignment: Assignment) -> None:
        """Authors find more comments more helpful."""
        assignment.refresh_from_db()
        for review in assignment.reviews.done().order_by("pk"):
            author, passages = review.submission.authors.get(), review.comments.on_passages().count()
            rate_review(author, review, Helpfulness.values[min(passages + self.random.randrange(2), 2)])
            if passages and assignment == self.draft and self.random.random() < 0.3:
                reply_to_review(author, review, self.random.choice(self.script.replies))

    def release(self) -> None:
        self.revision.refresh_from_db()
        release_grades(self.instructor, self.revision, preview_release(self.revision).fingerprint)

    def _hand_in(self, assignment: Assignment) -> None:
        publish(self.instructor, assignment)
        assignment.refresh_from_db()
        question = assignment.questions.get()
        for number, (member, essay) in enumerate(self.essays.items()):
            if in_word := number < WORD_USERS:
                attach(member, assignment, question, _word_file(essay, member))
            texts = {question.pk: "" if in_word else "\n\n".join(essay.texts)}
            hand_in(
                member, assignment, texts | ({CHANGE_NOTE: essay.change_note} if assignment.revises else {})
            )

    def _write(self, student: DemoStudent, review: Review) -> None:
        essay, question = self.essays[review.submission.authors.get()], review.answers[0].question
        for each in essay.paragraphs:
            if each not in essay.improved and self.random.random() < 0.3 + student.skill / 2:
                comment_on_words(review, each.weak, self.random.choice(not_yet_said(review, each.comments)))
        said = [
            self.random.choice(not_yet_said(review, each))
            for each in (self.script.praise, self.script.advice)
        ]
        asked = dict(zip(topics_of(question, review.assignment), said, strict=True))
        mark = mark_near(question, student.judge(essay.worth, self.random), self.random)
        finish_review(student.member, review, {question.pk: mark}, asked=asked)


def _word_file(essay: Essay, author: Membership) -> ContentFile[bytes]:
    document, file = docx.Document(), BytesIO()
    document.core_properties.author = author.name
    for text in essay.texts:
        document.add_paragraph(text)
    document.save(file)
    return ContentFile(file.getvalue(), "essay.docx")
