"""A course in which one assignment is being handed in, one reviewed and one graded."""

from dataclasses import dataclass
from decimal import Decimal
from random import Random

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection, transaction
from django.utils import timezone

from peerassess.accounts.hashers import OwaspArgon2Hasher
from peerassess.accounts.models import User
from peerassess.assignments.models import MAX_REVIEWS, Assignment
from peerassess.courses.models import Membership
from peerassess.reviews.models import Review, Score
from peerassess.submissions.models import Answer, Authorship, Draft, Submission
from tests.factories import make_assignment, make_course

WORDS = [f"word{number}" for number in range(3000)]
REVIEWS_SO_FAR = 4
MOST_ACTING = 1500
PASSWORD = "correct horse battery"


@dataclass(frozen=True)
class Course:
    writing: Assignment
    reviewing: Assignment
    graded: Assignment
    sessions: dict[int, str]  # Of the students who will act, by membership id.


def essay(random: Random) -> str:
    return " ".join(random.choices(WORDS, k=100))


def make_class(size: int) -> None:
    """Those who can never be asked to act have already handed in and written their reviews."""
    random, acting = Random(0), min(size, MOST_ACTING)
    password = make_password(PASSWORD, hasher=OwaspArgon2Hasher())
    with transaction.atomic():
        course = make_course()
        users = User.objects.bulk_create(
            User(username=f"student{number}", name=f"Student Number{number}", password=password)
            for number in range(size)
        )
        students = Membership.objects.bulk_create(
            Membership(course=course, user=user, name=user.name) for user in users
        )
        writing, reviewing, graded = (
            make_assignment(course, phase, rubric=True, reviews_required=MAX_REVIEWS)
            for phase in ("submitting", "reviewing", "grading")
        )
        writing.questions.update(takes_attachments=True)
        _hand_in(writing, students[acting:], random)
        Draft.objects.bulk_create(
            Draft(assignment=writing, member=each, is_handed_in=True) for each in students[acting:]
        )
        _review(_hand_in(reviewing, students, random), students, acting, random)
        _review(_hand_in(graded, students, random), students, 0, random)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


@transaction.atomic
def sign_in_class(acting: int) -> Course:
    writing, reviewing, graded = Assignment.objects.order_by("pk")
    students = Membership.objects.students().select_related("user").order_by("pk")[:acting]
    return Course(writing, reviewing, graded, {student.pk: _sign_in(student) for student in students})


def _hand_in(assignment: Assignment, students: list[Membership], random: Random) -> list[Answer]:
    at, question = min(timezone.now(), assignment.submit_by), assignment.questions.get()
    submissions = Submission.objects.bulk_create(
        Submission(assignment=assignment, handed_in_at=at, final_at=assignment.submit_by) for _ in students
    )
    Authorship.objects.bulk_create(
        Authorship(submission=submission, assignment=assignment, member=student)
        for submission, student in zip(submissions, students, strict=True)
    )
    return Answer.objects.bulk_create(
        Answer(submission=submission, question=question, text=essay(random)) for submission in submissions
    )


def _review(answers: list[Answer], students: list[Membership], first: int, random: Random) -> None:
    now, pairs = timezone.now(), []
    for offset in random.sample(range(1, len(students)), REVIEWS_SO_FAR):
        pairs += [(students[at], answers[(at + offset) % len(answers)]) for at in range(first, len(students))]
    finished = {"state": Review.State.FINISHED, "opened_at": now, "finished_at": now}
    reviews = Review.objects.bulk_create(
        Review(assignment=each.submission.assignment, submission=each.submission, grader=grader, **finished)
        for grader, each in pairs
    )
    Score.objects.bulk_create(
        Score(review=review, answer=answer, value=Decimal(answer.pk % 7 + random.randrange(5)))
        for review, (_, answer) in zip(reviews, pairs, strict=True)
    )
    by_load: dict[int, list[int]] = {}
    for _, answer in pairs:
        answer.submission.load += 1
    for answer in answers:
        by_load.setdefault(answer.submission.load, []).append(answer.submission_id)
    for load, ids in by_load.items():
        Submission.objects.filter(pk__in=ids).update(load=load, frozen_at=now if load else None)


def _sign_in(student: Membership) -> str:
    session = SessionStore()
    session[SESSION_KEY], session[BACKEND_SESSION_KEY] = (
        str(student.user_id),
        settings.AUTHENTICATION_BACKENDS[0],
    )
    session[HASH_SESSION_KEY] = student.user.get_session_auth_hash()
    session.create()
    return session.session_key
