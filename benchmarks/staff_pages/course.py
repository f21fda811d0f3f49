"""The tour's course, with a large class and assignments of every kind for it, written in bulk."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from random import Random
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

import grading
from peerassess.accounts.models import User
from peerassess.assignments.models import Assignment, Question, RubricItem
from peerassess.courses.models import Membership, Section, Team
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.models import TeamAssessment, TeammateRating
from peerassess.groups.regrouping import catch_up
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.models import Comment, Flag, Rating, Review, Score, StaffScore
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.submissions.models import Answer, Authorship, Draft, Submission, Version
from tests.factories import make_assignment
from tests.grades.classes import release
from tests.tour.course import FullCourse

WORDS = 40
TEAM_SIZE, SECTIONS = 4, 10
# One in so many answers has a staff score, one in so many students appeals, and so on.
SCORED, APPEALING, FLAGGED = 20, 100, 200
COMMENT = "The second step follows from the first, but say why the estimate can never be too high."

Row = TypeVar("Row", bound=Model)


class LargeCourse:
    """`tour` has these `assignments` before its own small ones."""

    def __init__(self, students: int, questions: int) -> None:
        self.tour, self.questions, self.random = FullCourse(), questions, Random(0)
        self.texts = list(grading.simulate(students, 1, words=WORDS).texts.values())
        self._enrol(students)
        draft = self._assignment("Draft", "grading", reviews=1, mode=Assignment.Mode.FEEDBACK)
        graded = self._assignment("Released", "grading", reviews=3, helpfulness_weight=30, rating_days=1)
        reviewing = self._assignment("Being reviewed", "reviewing", reviews=1, revises=draft)
        writing = self._assignment("Being written", "submitting")
        in_teams = self._assignment("Teams", "grading", mode="staff", in_teams=True, rates_teammates=True)
        for earlier, question in zip(draft.questions.all(), reviewing.questions.all(), strict=True):
            question.revises = earlier
            question.save()
        self._rate_teammates(in_teams)
        self._score(in_teams, every=1)
        self._score(graded, every=SCORED)
        analyze()
        self._release(graded)
        analyze()
        self.assignments = [graded, reviewing, writing, in_teams, draft]
        self.tour.assignments = self.assignments + self.tour.assignments

    def _enrol(self, size: int) -> None:
        course, numbers = self.tour.course, range(size - len(self.tour.students))
        sections = _create(Section(course=course, name=f"Section {number}") for number in range(SECTIONS))
        teams = _create(Team(course=course, name=f"Crew {number}") for number in numbers[::TEAM_SIZE])
        users = _create(
            User(username=f"s{number}", name=f"Student Number{number}", email=f"s{number}@example.edu")
            for number in numbers
        )
        self.students = self.tour.students + _create(
            Membership(
                course=course,
                user=user,
                name=user.name,
                email=user.email,
                team=teams[number // TEAM_SIZE],
                section=sections[number // TEAM_SIZE % SECTIONS],
            )
            for number, user in enumerate(users)
        )

    def _assignment(self, title: str, phase: str, reviews: int = 0, **fields: Any) -> Assignment:
        assignment = make_assignment(self.tour.course, phase, self.questions, True, title=title, **fields)
        questions = list(assignment.questions.prefetch_related("criteria__levels"))
        answers = self._hand_in(assignment, questions)
        for offset in range(1, reviews + 1):
            self._review(assignment, answers, offset)
        assignment.submissions.update(load=reviews)
        return assignment

    def _hand_in(self, assignment: Assignment, questions: list[Question]) -> list[list[Answer]]:
        writers: dict[int | None, list[Membership]] = {}
        for student in self.students:
            writers.setdefault(student.team_id if assignment.in_teams else student.pk, []).append(student)
        dates = {"handed_in_at": assignment.opens_at + timedelta(hours=1), "final_at": assignment.submit_by}
        holders = [{"team_id" if assignment.in_teams else "member_id": pk} for pk in writers]
        work = _create(
            Submission(assignment=assignment, team_id=holder.get("team_id"), section=first.section, **dates)
            for holder, (first, *_) in zip(holders, writers.values(), strict=True)
        )
        _create(
            Authorship(assignment=assignment, submission=submission, member=author)
            for submission, authors in zip(work, writers.values(), strict=True)
            for author in authors
        )
        answers = [
            [Answer(submission=each, question=question, text=self._text()) for question in questions]
            for each in work
        ]
        _create(answer for own in answers for answer in own)
        texts = [{str(answer.question_id): answer.text for answer in own} for own in answers]
        _create(
            Draft(assignment=assignment, texts=own, is_handed_in=True, **holder)
            for own, holder in zip(texts, holders, strict=True)
        )
        _create(
            Version(submission=each, texts=own, handed_in_by=first, handed_in_at=each.handed_in_at)
            for each, own, (first, *_) in zip(work, texts, writers.values(), strict=True)
        )
        return answers

    def _text(self) -> str:
        return self.random.choice(self.texts)

    def _review(self, assignment: Assignment, answers: list[list[Answer]], offset: int) -> None:
        at = assignment.submit_by + timedelta(hours=1)
        done = {"state": Review.State.FINISHED, "opened_at": at, "finished_at": at, "first_finished_at": at}
        graders = self.students[offset:] + self.students[:offset]
        reviews = _create(
            Review(
                assignment=assignment, submission=own[0].submission, grader=grader, comment_words=16, **done
            )
            for own, grader in zip(answers, graders, strict=True)
        )
        _create(
            Score(review=review, answer=answer, comment=COMMENT, **self._mark(answer))
            for review, own in zip(reviews, answers, strict=True)
            for answer in own
        )
        _create(
            Comment(review=review, answer=own[0], criterion=own[0].question.criteria.all()[0], text=COMMENT)
            for review, own in zip(reviews, answers, strict=True)
        )
        values = [self.random.randint(1, 3) for _ in reviews]
        _create(
            Rating(review=review, author=author, helpfulness=value, counted_helpfulness=value)
            for review, author, value in zip(reviews, self.students, values, strict=True)
        )
        _create(
            Flag(review=review, raised_by=author, reason="It is unfair.")
            for review, author in zip(reviews[::FLAGGED], self.students[::FLAGGED], strict=True)
        )

    def _mark(self, answer: Answer) -> dict[str, Any]:
        """Near the answer's true level."""
        criteria = answer.question.criteria.all()
        places = [min(2, max(0, answer.pk % 3 + self.random.randint(-1, 1))) for _ in criteria]
        levels = [each.levels.all()[place].pk for each, place in zip(criteria, places, strict=True)]
        return {"levels": levels, "value": Decimal(5 * sum(places)) / len(places)}

    def _score(self, assignment: Assignment, every: int) -> None:
        markers = self.tour.instructor, self.tour.assistant
        for question in assignment.questions.prefetch_related("criteria__levels"):
            item = RubricItem.objects.create(question=question, number=1, text="Omits the proof", points=0)
            _create(
                StaffScore(
                    answer=answer,
                    marker=markers[number % 2],
                    is_decisive=number % 2 == 0,
                    items=[item.pk] * (number % 3 == 0),
                    **self._mark(answer),
                )
                for number, answer in enumerate(list(question.answers.order_by("pk"))[::every])
            )

    def _rate_teammates(self, assignment: Assignment) -> None:
        work = assignment.submissions.prefetch_related("authors")
        assessments = _create(
            TeamAssessment(submission=each, rater=author) for each in work for author in each.authors.all()
        )
        _create(
            TeammateRating(assessment=assessment, member=author, value=self.random.randint(2, 4))
            for assessment in assessments
            for author in assessment.submission.authors.all()
        )

    def _release(self, assignment: Assignment) -> None:
        for kind in ("clustering", "grading"):
            execute(start_run(assignment, kind))
        for question in assignment.questions.all():
            catch_up(question)
            do_job_now("suggestions", question.pk)
        analyze()
        release(self.tour.instructor, assignment)
        do_job_now("release", assignment.releases.get().pk)
        assignment.refresh_from_db()
        for student in self.students[::APPEALING]:
            raise_appeal(student, assignment, question.pk, "Please read it again.")


def analyze() -> None:
    """As autovacuum would have, had the rows come in over weeks."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")


def _create(rows: Iterable[Row]) -> list[Row]:
    unsaved = list(rows)
    return type(unsaved[0])._default_manager.bulk_create(unsaved, 2000)
