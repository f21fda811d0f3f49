"""A course with something on every page, in which each student carries an identity that could leak."""

from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from peerassess.accounts import links
from peerassess.accounts.tokens import issue_token
from peerassess.assignments.items import ItemRubric
from peerassess.assignments.marks import rubric_mark
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.groups import regrouping
from peerassess.jobs.attempts import do_job_now
from peerassess.lms.lti.keys import new_private_key
from peerassess.lms.lti.models import Platform
from peerassess.lms.transfers.exports import start_grades_export
from peerassess.lms.transfers.imports import start_roster_import
from peerassess.lms.transfers.stages import TransferUpload
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Example
from peerassess.reviews.practice import save_example
from peerassess.reviews.staff_scores import score_answer
from peerassess.reviews.writing import finish_review
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.runs.schedules import add_schedule
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.names import MASK
from peerassess.workflows.copying import link_revision
from peerassess.workflows.item_changes import add_item, change_item
from peerassess.workflows.question_files import upload_question_file
from tests.factories import make_assignment, make_course, make_member, make_user
from tests.grades.classes import release
from tests.reviews.commenting import comment, on_words, staff_comment
from tests.submissions.files import pdf, photo

NAMES = [
    "Vesna Marigold",
    "Zorvath Quillfeather",
    "Yselda Brakenmoor",
    "Xandrel Thistlewick",
    "Wulfrica Oakenshade",
]
ANSWERS = [
    "The heuristic never overestimates: $h(n) \\le h^*(n)$.\n\n```python\nf = g + h\n```",
    "لأن الدالة الإرشادية لا تبالغ أبدًا في تقدير التكلفة.",
    "It expands the cheapest node first, see https://example.org/" + "long" * 30,
    "It expands the cheapest node first, and stops at the goal.",
    "因为启发式函数从不高估 🙂",
]


class FullCourse:
    """The first student is the one who looks. They have a grade, a review under way and work handed in."""

    def __init__(self):
        self.course = course = make_course(term="Autumn")
        self.instructor, self.assistant = make_member(course, "instructor"), make_member(course, "assistant")
        self.admin = make_user(is_admin=True, can_teach=True)
        self.instructor.user.can_teach = True
        self.instructor.user.save()
        self.students = [self._enrol(number, name) for number, name in enumerate(NAMES)]
        self.student, *self.peers = self.students
        self.dropped = make_member(course, status="dropped")
        self.applicant = make_member(course, status="pending")
        self.unclaimed = make_member(course, user=None)

        self.figure = upload_question_file(self.instructor, SimpleUploadedFile("maze.jpg", photo()), "A maze")
        self.released, self.reviewing, self.open = (
            self._handed_in(title, days_ago)
            for title, days_ago in [("Search", 15), ("Games", 8), ("Logic", 0)]
        )
        self.assignments = [self.released, self.reviewing, self.open]
        for first, revision in pairwise(self.assignments):
            link_revision(revision, first, [(revision.questions.get(), first.questions.get())], False)
        self._grade(self.released)
        self._review(self.peers[0], self.reviewing)
        while lease_review(self.student, self.reviewing).submission.authors.get() != self.peers[0]:
            self._review(self.student, self.reviewing)
        question = self.reviewing.questions.get()
        save_example(
            self.instructor,
            Example(question=question),
            "It is fast.",
            _mark(question, 0, "Speed is not the point."),
        )
        self.project = self._team_project()
        self._add_the_rest()

    def _enrol(self, number, name):
        login = name.split()[1].lower()
        identity = {"email": f"{login}@example.edu", "login": f"u{login}", "student_id": f"S7319{number}"}
        team = self.course.teams.get_or_create(name=f"Team {number % 2}")[0]
        section = self.course.sections.get_or_create(name="Monday")[0]
        return make_member(self.course, name=name, team=team, section=section, **identity)

    def _handed_in(self, title, days_ago):
        with time_machine.travel(timezone.now() - timedelta(days=days_ago)):
            assignment = make_assignment(self.course, title=title, rubric=True, self_assessment=True)
            assignment.questions.update(
                prompt=f"Why is A* optimal?\n\n{self.figure.as_markdown('A maze')}",
                reference="It is admissible.",
                word_limit=12,
                takes_attachments=True,
            )
            question = assignment.questions.get()
            for student, text in zip(self.students, ANSWERS, strict=True):
                if student == (self.peers[0] if title == "Games" else self.student):
                    proof = pdf(f"A proof by {student.name}", author=student.name)
                    attach(student, assignment, question, SimpleUploadedFile(f"{student.name}.pdf", proof))
                hand_in(student, assignment, {question.pk: f"{text}\n\n{_signature(student)}"})
        return assignment

    def _team_project(self):
        """Only the pages about teammates visit it, so that the other tours stay short."""
        teammates = {"in_teams": True, "rates_teammates": True}
        with time_machine.travel(timezone.now() - timedelta(days=8)):
            project = make_assignment(self.course, title="Robots", mode="staff", review_by=None, **teammates)
            # Teammates see each other's names, so none of the anonymous peers is one.
            team = [self.student, self.unclaimed]
            for each in (*self.peers, self.unclaimed):
                project.fixed_teams.create(member=each, team=self.student.team if each in team else None)
            hand_in(self.student, project, {project.questions.get().pk: "It follows the wall."})
        for rater in team:
            ratings = {each.pk: 5 if each == rater else 2 for each in team}
            rate_teammates(rater, project, ratings, "I did most of it.")
        return project

    def _review(self, grader, assignment):
        review, question = lease_review(grader, assignment), assignment.questions.get()
        mark = _mark(question, (review.submission_id + grader.pk // 3) % 3, f"Clear. {_signature(grader)}")
        comment(review, f"Is this you? {_signature(grader)}", on_words(MASK))
        finish_review(grader, review, {question.pk: mark})

    def _grade(self, assignment):
        with time_machine.travel(timezone.now() - timedelta(days=7)):
            for grader in self.students * 3:
                self._review(grader, assignment)
        question = assignment.questions.get()
        for level, answer in enumerate(question.answers.order_by("pk")[1:4]):
            mark = _mark(question, level, "See the notes.")
            score_answer(self.instructor, answer, mark)
        for each in question.answers.all():
            staff_comment(self.instructor, each, "Begin with the claim.", on_words("", start=0, end=2))
        item = add_item(self.instructor, question, "Omits consistency", Decimal(-2))
        question.refresh_from_db()
        score_answer(
            self.instructor, answer, ItemRubric.of(question).mark(mark.levels, [item.pk], mark.comment)
        )
        change_item(self.instructor, item, points=Decimal(-1))
        for kind in ("clustering", "grading"):
            execute(start_run(assignment, kind))
        regrouping.catch_up(question)
        do_job_now("suggestions", question.pk)
        override_grade(self.instructor, assignment, self.peers[1], GradeComponent.FINAL, 9, "Was ill.")
        release(self.instructor, assignment)
        assignment.refresh_from_db()
        raise_appeal(self.student, assignment, question.pk, "Please read my proof again.")
        received = assignment.reviews.done().filter(submission__authors=self.student)
        flag_review(self.student, received.first(), "It is rude.")
        for author in self.students:
            for review in assignment.reviews.done().filter(submission__authors=author):
                rate_review(author, review, 2)
                reply_to_review(author, review, f"Thank you. {_signature(author)}")

    def _add_the_rest(self):
        course, instructor = self.course, self.instructor
        course.separations.create(first=self.peers[2], second=self.peers[3])
        roster = TransferUpload(
            "roster.csv", b"name,email\nAda Okoye,ada@example.edu\nNobody,not-an-address\n"
        )
        self.pending_import = start_roster_import(instructor, roster)
        self.export = start_grades_export(instructor, self.released, "csv")
        add_schedule(self.reviewing, "grading", timezone.now() + timedelta(days=1), every=timedelta(days=1))
        links.issue(links.Purpose.PASSWORD, self.student.user)
        issue_token(self.student.user, "My laptop")
        self.platform = Platform.objects.create(
            name="Moodle", issuer="https://moodle.example.edu", private_key=new_private_key()
        )
        self.connection = self.platform.connections.create(course=course, made_by=instructor, title="IS-101")
        self.connection.enrolments.create(member=self.unclaimed, subject="7", name="Ada", is_confirmed=False)
        self.connection.links.create(resource_id="1", title="Search", assignment=self.released)
        column = self.connection.columns.create(assignment=self.released)
        column.passbacks.create(member=self.student, points=0, maximum=10)


def _signature(student):
    return f"{student.name}, {student.email}, {student.student_id}, {student.login}"


def _mark(question, level, comment):
    return rubric_mark(question, [each.levels.all()[level].pk for each in question.criteria.all()], comment)
