"""What the made-up class does with one assignment, all through the product's own functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from functools import partial
from random import Random

from peerassess.assignments.items import staff_mark
from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment, FileKind, Question, usual_kinds
from peerassess.assignments.starters import starter_rubrics
from peerassess.courses.models import Membership
from peerassess.demo.marks import mark_near
from peerassess.demo.people import DemoStudent
from peerassess.demo.plans import Step, TermCalendar
from peerassess.demo.programs import packed
from peerassess.demo.script import AssignmentScript, WrittenAnswer
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.releasing.releases import release_grades
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Example
from peerassess.reviews.practice import save_example
from peerassess.reviews.staff_scores import score_answer
from peerassess.reviews.writing import finish_review
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.models import Answer
from peerassess.workflows.item_changes import add_item
from peerassess.workflows.questions import add_question
from peerassess.workflows.setup import create_assignment, publish

WEEK = timedelta(days=7)
SCORED_BY_HAND = 12
SCORED_WITH_ITEMS = 10
PROGRAMMERS = 10  # Each file is cleaned by a process of its own, and the demo should start quickly.


@dataclass
class Classwork:
    script: AssignmentScript
    instructor: Membership
    students: list[DemoStudent]
    random: Random
    assignment: Assignment = field(init=False)
    questions: list[Question] = field(init=False)
    # By submission and question id.
    written: dict[int, dict[int, WrittenAnswer]] = field(default_factory=dict)

    def steps(self) -> Iterator[Step]:
        due = self.script.due_day
        yield due - 5, lambda: publish(self.instructor, self.assignment)
        yield due - 5, partial(self.hand_in, is_still_open=due >= 0)
        if self.script.is_staff_graded:
            yield due + 1, self.begin_with_items
        else:
            yield due + 2, partial(self.review, is_still_open=due + 7 >= 0)
        if self.script.is_released:
            yield -1, self.score_some_by_hand

    def set_up(self, calendar: TermCalendar) -> None:
        submit_by = calendar.evening_of(self.script.due_day)
        by_staff = self.script.is_staff_graded
        self.assignment = create_assignment(
            self.instructor,
            title=self.script.title,
            instructions=self.script.instructions,
            mode=Assignment.Mode.STAFF if by_staff else Assignment.Mode.PEERS,
            opens_at=submit_by - WEEK,
            submit_by=submit_by,
            review_by=None if by_staff else submit_by + WEEK,
            self_assessment=not by_staff,
            encoder="lexical",
        )
        is_code = bool(self.script.program_name)
        rubric = starter_rubrics()["plain" if by_staff else "code" if is_code else "short-answer"].rubric
        accepts = [] if by_staff else [FileKind.CODE] if is_code else usual_kinds()
        for each in self.script.questions:
            fields = {"title": each.title, "prompt": each.prompt, "reference": each.reference}
            add_question(self.instructor, self.assignment, rubric, accepts=accepts, **fields)
        self.questions = list(self.assignment.questions.prefetch_related("criteria__levels"))
        if not (by_staff or is_code) and self.script.questions[0].takes:
            self._add_example(self.questions[0], self.script.questions[0].answer(0.5, self.random))

    def hand_in(self, *, is_still_open: bool) -> None:
        self.assignment.refresh_from_db()
        for student in self._taking_part(is_still_open):
            answers = {
                question.pk: script.answer(student.skill, self.random)
                for question, script in zip(self.questions, self.script.questions, strict=True)
            }
            for question in self.questions if self.script.program_name else []:
                project = packed(self.script.program_name, answers[question.pk].take.program, student.member)
                attach(student.member, self.assignment, question, project)
            texts = {pk: answer.text for pk, answer in answers.items()}
            self.written[hand_in(student.member, self.assignment, texts).submission_id] = answers

    def review(self, *, is_still_open: bool) -> None:
        self.assignment.refresh_from_db()
        quota = self.assignment.reviews_required
        for student in self._taking_part(is_still_open):
            gives_up = not student.is_guide and self.random.random() < 0.1
            for _ in range(self.random.randrange(1, quota) if gives_up else quota):
                review = lease_review(student.member, self.assignment)
                answers = self.written[review.submission_id]
                marks = {each.pk: self._peer_mark(student, each, answers[each.pk]) for each in self.questions}
                finish_review(student.member, review, marks)

    def score_some_by_hand(self) -> None:
        for question in self.questions:
            for submission_id in self.random.sample(sorted(self.written), SCORED_BY_HAND):
                answer = Answer.objects.get(submission=submission_id, question=question)
                worth = self.written[submission_id][question.pk].worth
                score_answer(self.instructor, answer, mark_near(question, worth, self.random))

    def begin_with_items(self) -> None:
        """Most answers are left for the visitor."""
        for question in self.questions:
            for submission_id in self.random.sample(sorted(self.written), SCORED_WITH_ITEMS):
                take = self.written[submission_id][question.pk].take
                items = [add_item(self.instructor, question, *each).pk for each in take.items.items()]
                answer = Answer.objects.get(submission=submission_id, question=question)
                score_answer(
                    self.instructor, answer, staff_mark(answer.question, items=items, value=Decimal(10))
                )

    def release(self) -> None:
        """Afterwards one student appeals and another flags a review, so that staff have both to look at."""
        if not self.script.is_released:
            return
        self.assignment.refresh_from_db()
        release_grades(self.instructor, self.assignment, preview_release(self.assignment).fingerprint)
        self.assignment.refresh_from_db()
        harshest = self.assignment.reviews.done().order_by("scores__value", "pk")
        others = harshest.exclude(submission__authors=self.students[0].member)
        appealed, flagged = others[0], others.exclude(submission=others[0].submission)[0]
        reason = "My reviewers disagree a lot, and I think one of them misread my first sentence."
        raise_appeal(appealed.submission.authors.get(), self.assignment, self.questions[0].pk, reason)
        flag_review(flagged.submission.authors.get(), flagged, "The score does not match the comment.")

    def _add_example(self, question: Question, answer: WrittenAnswer) -> None:
        mark = mark_near(question, answer.worth, self.random, answer.take.comments[0])
        save_example(self.instructor, Example(question=question), answer.text, mark)

    def _taking_part(self, is_still_open: bool) -> list[DemoStudent]:
        """What is still open is left for the visitor to do."""
        chance = 0.55 if is_still_open else 0.96
        students = self.students[:PROGRAMMERS] if self.script.program_name else self.students
        return [
            student
            for student in self.random.sample(students, len(students))
            if (not is_still_open if student.is_guide else self.random.random() < chance)
        ]

    def _peer_mark(self, student: DemoStudent, question: Question, answer: WrittenAnswer) -> Mark:
        comment = self.random.choice(answer.take.comments)
        return mark_near(question, student.judge(answer.worth, self.random), self.random, comment)
