from itertools import pairwise, product

from django.db import connection, reset_queries
from django.test.utils import CaptureQueriesContext

from peerassess.accounts import links
from peerassess.accounts.tokens import issue_token
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from peerassess.groups import regrouping
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.feedback import flag_review
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.workflows.timing import extend_by_days
from tests.factories import (
    AGE_IN_PHASE,
    make_assignment,
    make_course,
    make_member,
    make_review,
    make_submission,
    serial,
)
from tests.grades.classes import give_score, release
from tests.tour.course import ANSWERS
from tests.tour.routes import candidates, owner_of, page_routes


def grow(full):
    """More of everything that a page lists, but for an assignment's questions."""
    course, instructor, released = full.course, full.instructor, full.released
    newcomers = [enrol(full, text) for text in ANSWERS]
    for newcomer, other in pairwise(newcomers):
        for assignment in (released, full.reviewing):
            work = assignment.submissions.get(authors=other)
            flag_review(other, make_review(work, newcomer, score=newcomer.pk % 10), "It is unfair.")
        extend_by_days(instructor, full.open, newcomer, hand_in_days=1)
        override_grade(instructor, released, newcomer, GradeComponent.FINAL, 5, "Was ill.")
        course.separations.create(first=newcomer, second=other)
    question = released.questions.get()
    give_score(instructor, question.answers.latest("pk"), 6, "See the notes.")
    for kind in ("clustering", "grading"):
        execute(start_run(released, kind, by=instructor))
    regrouping.catch_up(question)
    do_job_now("suggestions", question.pk)
    release(instructor, released)
    for newcomer in newcomers:
        raise_appeal(newcomer, released, question.pk, "Please read it again.")

    for phase, in_teams in product(AGE_IN_PHASE, (False, True)):
        add_assignment(full, phase, in_teams)
    for details in ({"status": "pending"}, {"status": "dropped"}, {"role": "assistant"}):
        make_member(course, **details)
    unclaimed = make_member(course, user=None)
    full.connection.enrolments.create(member=unclaimed, subject=f"u{unclaimed.pk}", is_confirmed=False)
    make_member(make_course(), "instructor", user=instructor.user)
    links.issue(links.Purpose.PASSWORD, newcomers[0].user, by=full.admin)
    issue_token(full.student.user, "Another laptop")


def enrol(full, text):
    """A student who has handed everything in, and who has exchanged reviews with the one who looks."""
    course, name = full.course, f"Number {next(serial)}"
    student = make_member(
        course, team=course.teams.create(name=name), section=course.sections.create(name=name)
    )
    for assignment in full.assignments:
        work = make_submission(assignment, student, text=text)
        if assignment != full.open:
            make_review(work, full.student)
            make_review(assignment.submissions.get(authors=full.student), student)
    return student


def add_assignment(full, phase, in_teams):
    assignment = make_assignment(full.course, phase, in_teams=in_teams)
    if phase != "draft":
        for student in (full.student, full.peers[0]):
            make_submission(assignment, student, team=student.team if in_teams else None)
        assignment.extensions.create(member=full.student, waives_penalty=True)


def queries_of(client, url):
    reset_queries()  # Django keeps only the last 9,000.
    with CaptureQueriesContext(connection) as queries:
        status = client.get(url).status_code
    return len(queries) if status == 200 else None


def test_every_page_makes_as_many_queries_when_the_course_has_grown(full, client_of):
    grow(full)  # A list that is empty spares the queries for its rows' details.
    before = {}
    for route in page_routes():
        client = client_of(owner_of(route, full))
        for url in map(route.url, candidates(route, full)):
            if count := queries_of(client, url):
                before[client, url] = count
    grow(full)
    after = {page: queries_of(*page) for page in before}
    # A group's page goes with the run that made the group.
    compared = [page for page in before if after[page] or "/groups/" not in page[1]]
    assert {page[1]: (before[page], after[page]) for page in compared if before[page] != after[page]} == {}
    assert len(compared) > 150
