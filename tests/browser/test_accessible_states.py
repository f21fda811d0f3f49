"""Axe on pages that the tour's course leaves empty or never shows.

Each state yields who looks, at which page, and words that prove that the page holds something.
"""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.marks import Mark, plain_mark, rubric_mark
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.staff_scores import score_answer
from peerassess.reviews.writing import finish_review
from tests.browser.test_accessibility import faults_in_every_look
from tests.factories import (
    dates_in,
    make_assignment,
    make_member,
    make_review,
    make_students,
    make_submission,
)
from tests.grades.classes import make_class, make_run, release
from tests.grades.teammates.project import Project
from tests.items.classes import make_items, tick
from tests.jobs.helpers import work_off
from tests.reviews.commenting import comment, handed_in, on_words, review_of
from tests.reviews.pages import url
from tests.submissions.pages import after

REMARK, REPLY = "Which tides do you mean?", "I meant the spring tides."


def commented_review(course, mark, **settings):
    answer = handed_in(course, "Tides follow the moon.", **settings)
    review = review_of(answer)
    make_submission(review.assignment, review.grader)
    comment(review, REMARK, on_words("Tides"))
    finish_review(review.grader, review, {answer.question_id: mark})
    return answer.question.assignment, answer.submission.authors.get(), review


def round_without_grades(course, instructor):
    settings = {"mode": "feedback", "gives_credit": True}
    assignment, author, review = commented_review(course, Mark(None, comment="Say more."), **settings)
    yield review.grader, url("reviews-write", assignment, review.public_id), REMARK
    with after(assignment.review_by):
        yield author, url("result", assignment), REMARK
        yield instructor, url("staff-overview", assignment), "Students have their feedback"
        yield instructor, url("staff-grades", assignment), author.name


def rating_reviews(course, instructor):
    assignment, author, review = commented_review(course, plain_mark(7, "Say more."), helpfulness_weight=50)
    with after(assignment.review_by):
        rate_review(author, review, 3)
        reply_to_review(author, review, REPLY)
        yield author, url("result", assignment), REPLY
        yield instructor, url("staff-reviews", assignment), review.grader.name
        yield instructor, url("staff-grades-release", assignment), "Release"
    with after(assignment.review_by, days=assignment.rating_days + 1):
        make_run(assignment)
        release(instructor, assignment)
        yield review.grader, url("result", assignment), "for helpfulness"
        yield review.grader, url("reviews-write", assignment, review.public_id), REPLY


def teammates(_course, instructor):
    project = Project(instructor)
    assignment, note = project.assignment, "Cem missed every meeting."
    project.rate(project.ada, 3, 3, 1, note=note)
    project.rate(project.ben, 3, 3, 1)
    project.rate(project.cem, 3, 3, 5)
    yield project.ada, url("teammates", assignment), note
    yield instructor, url("staff-grades-teammates", assignment), note
    yield instructor, url("staff-grades-teammates-factor", assignment, project.cem.pk), project.cem.name
    yield instructor, url("staff-grades-release", assignment), "factor"
    with after(assignment.submit_by + timedelta(days=7)):
        project.approve()
        project.release()
        yield project.cem, url("result", assignment), "teammate factor"


def held_back_students(course, instructor):
    group = make_class(course, auto_release_at=timezone.now() - timedelta(seconds=1))
    author, *_others, reviewer = group.students
    flag_review(author, group.submissions[0].reviews.get(grader=reviewer), "It is rude.")
    yield instructor, url("staff-grades-release", group.assignment) + "?hold=back", author.name
    work_off("auto-release", "run", "auto-release", "release", "auto-release")
    yield instructor, url("staff-grades", group.assignment), "held back"
    yield author, url("result", group.assignment), "not released"


def insight(course, instructor):
    assistant, (absent, *present) = make_member(course, "assistant"), make_students(course, 4)
    for weeks in (2, 1, 0):
        dates = {name: when and when - timedelta(weeks=weeks) for name, when in dates_in("grading").items()}
        assignment = make_assignment(course, "grading", rubric=True, questions=2, **dates)
        work = [make_submission(assignment, each) for each in present]
        make_review(work[0], present[1])
        for answer in work[0].answers.all():
            for marker, level in [(instructor, 0), (assistant, 2)]:
                levels = [each.levels.all()[level].pk for each in answer.question.criteria.all()]
                score_answer(marker, answer, rubric_mark(answer.question, levels))
    yield instructor, url("staff-insight", assignment), assistant.name
    for route, words in [("", "Clarity"), ("-slipping", absent.name), ("-idling", present[0].name)]:
        yield instructor, reverse(f"staff-term{route}", args=[course.public_id]), words


def rubric_items(course, instructor):
    assignment = make_assignment(course, "grading", mode="staff")
    author, question = make_member(course), assignment.questions.get()
    answer = make_submission(assignment, author).answers.get()
    items = make_items(instructor, question, -1, 0, 1)
    tick(instructor, answer, *items)
    yield instructor, url("staff-insight", assignment), items[0].text
    yield instructor, url("staff-groups-items", assignment, question.pk), items[0].text
    release(instructor, assignment)
    yield author, url("result", assignment), items[0].text


@pytest.mark.parametrize(
    "state", [round_without_grades, rating_reviews, teammates, held_back_students, insight, rubric_items]
)
def test_its_pages_pass_axe_light_and_dark_and_fit_a_phone(state, course, instructor, page_of):
    faults = []
    for person, path, words in state(course, instructor):
        page = page_of(person)
        page.goto(path)
        if words not in page.locator("main").text_content():
            faults.append(f"{path} does not say “{words}”")
        faults += [f"{path} {fault}" for fault in faults_in_every_look(page)]
        page.close()
    assert not faults, "\n".join(faults)
