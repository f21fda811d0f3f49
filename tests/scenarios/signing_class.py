"""A class in which everybody signs all that they type, and every text has a word that is nowhere else."""

import re
from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from peerassess.assignments.marks import peer_mark
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.asked_comments import topics_of
from peerassess.reviews.writing import finish_review
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.models import CHANGE_NOTE
from peerassess.submissions.names import MASK
from tests.factories import make_member
from tests.reviews.commenting import comment, on_words, staff_comment
from tests.submissions.files import zipped

# "Hope" is a name only by what stands around it, so a quotation that begins there looks harmless.
NAMES = ["Vesna Marigold", "Hope Quillfeather", "Yselda Brakenmoor", "Xandrel Thistlewick"]
STAFF = "staff"
REVIEW = ("overall", "criterion", "prompt", "passage")


class Said(NamedTuple):
    """Students are known by their place in `NAMES`."""

    round: str
    kind: str
    by: int | str
    to: int | None = None


class SigningClass:
    def __init__(self, course, instructor):
        self.instructor, self._said = instructor, []
        self.students = [_enrol(course, number, name) for number, name in enumerate(NAMES)]

    def say(self, assignment, kind, by, to=None):
        self._said.append(Said(assignment.title, kind, by, to))
        word = f"said{len(self._said) - 1}x"
        return word if by == STAFF else f"{word}, says {signature(self.students[by])}"

    def said(self, assignment, *kinds, by=None, to=None):
        """All of these kinds, by any of `by` and to any of `to`. There must be some."""
        found = {
            each
            for each in self._said
            if each.round == assignment.title and each.kind in kinds
            if (by is None or each.by in by) and (to is None or each.to in to)
        }
        assert found
        return found

    def said_in(self, text):
        return {self._said[int(number)] for number in re.findall(r"said(\d+)x", text)}

    def named_in(self, text):
        """Those of whom it has a name, an address or a number."""
        return {
            place
            for place, each in enumerate(self.students)
            for secret in (*each.name.split(), each.email, each.login, each.student_id)
            if secret.lower() in text.lower()
        }

    def attach_code(self, assignment, author):
        student = self.students[author]
        path = f"{student.name}/{student.name.split()[1].lower()}_sort.py"
        archive = zipped({path: f"# {self.say(assignment, 'file', author)}\nprint(1)\n"})
        upload = SimpleUploadedFile(f"{student.name}.zip", archive)
        return attach(student, assignment, assignment.questions.get(), upload)

    def hand_in(self, assignment, author, also=""):
        student = self.students[author]
        text = f"It holds, as {student.name.split()[0]} showed. {self.say(assignment, 'work', author)} {also}"
        note = {CHANGE_NOTE: self.say(assignment, "change note", author)} if assignment.revises else {}
        hand_in(student, assignment, {assignment.questions.get().pk: text} | note)

    def answer_of(self, assignment, author):
        return assignment.questions.get().answers.get(submission__authors=self.students[author])

    def begin_review(self, assignment, by, to):
        answer = self.answer_of(assignment, to)
        review = assignment.reviews.create(
            submission=answer.submission, grader=self.students[by], opened_at=timezone.now()
        )
        shift_loads({answer.submission_id: 1})
        comment(review, self.say(assignment, "passage", by, to), on_words(f"{MASK} showed"))
        for file in answer.attachments.all():
            lines = {"kind": "lines", "attachment": file.public_id, "block": 1, "first": 2, "last": 2}
            comment(review, self.say(assignment, "passage", by, to), lines, key="two")
        return review

    def finish_review(self, review):
        assignment, question = review.assignment, review.assignment.questions.get()
        by, to = self._places(review)
        levels = [each.levels.all()[1].pk for each in question.criteria.all()]
        mark = peer_mark(assignment, question, levels=levels, comment=self.say(assignment, "overall", by, to))
        asked = {
            topic: self.say(assignment, "criterion" if hasattr(topic, "levels") else "prompt", by, to)
            for topic in topics_of(question, assignment)
        }
        finish_review(review.grader, review, {question.pk: mark}, asked=asked)

    def reply(self, review):
        to, by = self._places(review)
        rate_review(self.students[by], review, 3)
        reply_to_review(self.students[by], review, self.say(review.assignment, "reply", by, to))

    def comment_as_staff(self, assignment, to):
        text = self.say(assignment, "staff passage", STAFF, to)
        staff_comment(self.instructor, self.answer_of(assignment, to), text, on_words("holds"))

    def _places(self, review):
        return self.students.index(review.grader), self.students.index(
            review.submission.authors.earliest("pk")
        )


def signature(student):
    return f"{student.name}, {student.email}, {student.student_id}, {student.login}"


def _enrol(course, number, name):
    login = name.split()[1].lower()
    identity = {"email": f"{login}@example.edu", "login": f"u{login}", "student_id": f"S7319{number}"}
    return make_member(course, name=name, **identity)
