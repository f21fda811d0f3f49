"""Rows for tests, made directly. Tests of a rule go through the function or page that holds it."""

from datetime import timedelta
from decimal import Decimal
from itertools import count

from django.utils import timezone

from peerassess.accounts.models import User
from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment, Criterion, Level, Question
from peerassess.courses.models import Course, Membership
from peerassess.reviews.comment_words import different_words
from peerassess.reviews.models import Review, Score
from peerassess.submissions.models import Answer, Authorship, Submission

serial = count(1)

# How many days ago an assignment opened, with a week each for handing in and reviewing.
AGE_IN_PHASE = {"draft": 1, "submitting": 1, "reviewing": 8, "grading": 15, "released": 15}


def make_user(**fields):
    number = next(serial)
    return User.objects.create_user(
        **{"username": f"user{number}", "name": f"Person Number{number}"} | fields
    )


def make_course(**fields):
    return Course.objects.create(**{"name": "Intelligent Systems", "time_zone": "Europe/Madrid"} | fields)


def make_member(course, role="student", **fields):
    if "user" not in fields:
        fields["user"] = make_user(**{key: fields[key] for key in ("name", "email") if key in fields})
    fields.setdefault("name", fields["user"].name if fields["user"] else f"Person Number{next(serial)}")
    return Membership.objects.create(course=course, role=role, **fields)


def make_students(course, number, **fields):
    return [make_member(course, **fields) for _ in range(number)]


def dates_in(phase):
    now = timezone.now()
    opens_at = now - timedelta(days=AGE_IN_PHASE[phase])
    return {
        "published_at": None if phase == "draft" else opens_at,
        "opens_at": opens_at,
        "submit_by": opens_at + timedelta(days=7),
        "review_by": opens_at + timedelta(days=14),
        "released_at": now if phase == "released" else None,
    }


def make_assignment(course, phase="submitting", questions=1, rubric=False, **fields):
    defaults = {"title": "Informed search", "encoder": "lexical"} | dates_in(phase)
    assignment = Assignment.objects.create(course=course, **defaults | fields)
    for _ in range(questions):
        make_question(assignment, rubric=rubric)
    return assignment


def make_question(assignment, rubric=False, **fields):
    position = assignment.questions.count()
    defaults = {"title": f"Question {position + 1}", "prompt": "Why is A* optimal?", "position": position}
    question = Question.objects.create(assignment=assignment, **defaults | fields)
    for place, title in enumerate(["Correctness", "Clarity"] if rubric else []):
        criterion = Criterion.objects.create(question=question, position=place, title=title)
        for points, level in enumerate(["Missing", "Partly", "Fully"]):
            Level.objects.create(criterion=criterion, title=level, points=points)
    return question


def make_submission(assignment, *authors, text="The heuristic never overestimates.", **fields):
    deadlines = class_deadlines(assignment)
    defaults = {"handed_in_at": min(timezone.now(), deadlines.submit_by), "final_at": deadlines.closes_at}
    if authors:
        defaults["section"] = authors[0].section
    submission = Submission.objects.create(assignment=assignment, **defaults | fields)
    for author in authors:
        Authorship.objects.create(submission=submission, assignment=assignment, member=author)
    for question in assignment.questions.all():
        Answer.objects.create(submission=submission, question=question, text=text)
    return submission


def make_review(submission, grader, score=7, comment="Clear and correct.", **fields):
    """A finished review that gives every answer the same score."""
    defaults = {"state": Review.State.FINISHED, "finished_at": timezone.now()}
    defaults["comment_words"] = different_words([comment])
    review = Review.objects.create(
        assignment=submission.assignment, submission=submission, grader=grader, **defaults | fields
    )
    for answer in submission.answers.all():
        Score.objects.create(review=review, answer=answer, value=Decimal(str(score)), comment=comment)
    submission.load += 1
    submission.save(update_fields=["load"])
    return review
