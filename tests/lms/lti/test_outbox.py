from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.models import Excusal
from peerassess.grades.models import Override
from peerassess.jobs.attempts import claim_job
from peerassess.jobs.sweeping import sweep_jobs
from peerassess.lms.lti import enrolments
from peerassess.lms.lti.models import Enrolment, GradebookColumn, Passback, Platform
from peerassess.submissions.team_work import add_authors
from tests.factories import make_assignment, make_member
from tests.grades.classes import release
from tests.grades.teammates.project import Project
from tests.lms.lti.stand_in import COLUMNS
from tests.lms.lti.visits import choose_account, launch, on_both, place, route_of, work
from tests.loopback import Answer
from tests.pages import rows_of, text_of

TITLE = "Informed search"
RELEASED = {"Ana Li": 18.75, "Ben Oz": 0}


@pytest.fixture
def people(lms, sync):
    people = [lms.enrol(name) for name in ("Ana Li", "Ben Oz", "Cy Wu")]
    sync()
    return people


@pytest.fixture
def assignment(course, people):
    """Out of 25 points. Ana has 7.5 of 10, Ben has 0, and Cy has no grade."""
    assignment = make_assignment(course, "grading", points=25)
    grade(assignment, "Ana Li", "7.5")
    grade(assignment, "Ben Oz", "0")
    return assignment


@pytest.fixture
def released(lms, teacher, assignment, instructor):
    link = place(lms, teacher, assignment)
    release(instructor, assignment)
    return link


@pytest.fixture
def press(staff, assignment):
    def pressed(button, **fields):
        staff.post(reverse(f"staff-grades-platform-{button}", args=[assignment.public_id]), fields)
        work()

    return pressed


@pytest.fixture
def results(staff, assignment):
    def shown(**query):
        return rows_of(staff.get(reverse("staff-grades-platform", args=[assignment.public_id]), query))

    return shown


def grade(assignment, name, value):
    member = assignment.course.members.get(name=name)
    Override.objects.update_or_create(
        assignment=assignment, member=member, part="final", defaults={"value": Decimal(value)}
    )


def work_after(**delay):
    with time_machine.travel(timezone.now() + timedelta(**delay)):
        sweep_jobs()
        work()


@on_both
def test_only_released_grades_go_back_in_points_and_no_grade_is_not_0(
    lms, teacher, assignment, instructor, results
):
    place(lms, teacher, assignment)
    work()
    assert (lms.gradebook, results()[0][2]) == ({TITLE: {}}, "Not released")
    release(instructor, assignment)
    grade(assignment, "Ana Li", "1")
    assert results()[0][2] == "On its way"
    work()
    assert lms.gradebook == {TITLE: RELEASED}
    assert [(name, points, result[:4]) for name, points, result in results()] == [
        ("Ana Li", "18.75 / 25", "Sent"),
        ("Ben Oz", "0 / 25", "Sent"),
        ("Cy Wu", "No grade", "Left"),
    ]
    assert [row[0] for row in results(show="sent", q="ben")] == ["Ben Oz"]


@on_both
def test_a_later_release_sends_what_changed_even_within_the_second(lms, assignment, instructor, released):
    with time_machine.travel(timezone.now(), tick=False):
        work()
        Excusal.objects.create(assignment=assignment, member=assignment.course.members.get(name="Ana Li"))
        grade(assignment, "Cy Wu", "10")
        release(instructor, assignment)
        work()
    assert lms.gradebook == {TITLE: {"Ana Li": None, "Ben Oz": 0, "Cy Wu": 25}}
    assert len(lms.requests_for("/scores")) == 4


@on_both
def test_a_score_whose_answer_was_lost_is_sent_again_without_complaint(lms, released, press):
    lms.mishaps["/scores"] = [lambda usual: usual() and None]
    with time_machine.travel(timezone.now(), tick=False):
        work()
        assert lms.gradebook == {TITLE: {"Ana Li": 18.75}}
        press("again")
    assert Passback.objects.filter(state="sent").count() == 2


@on_both
def test_a_later_timestamp_on_the_platform_is_waited_out(lms, people, released, results):
    [column] = lms.columns.values()
    column["stamps"][people[0].id] = lms.now() + 30
    work()
    assert lms.gradebook == {TITLE: {"Ben Oz": 0}}
    assert "timestamp" in results()[0][2]
    work_after(minutes=2)
    assert lms.gradebook == {TITLE: RELEASED}


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_costs_one_request_a_round_and_ends_in_a_failure_to_retry(
    lms, released, press, results, status
):
    lms.mishaps["/scores"] = [Answer(status)] * 8
    work(), work()
    assert len(lms.requests_for("/scores")) == 1
    assert all(str(status) in row[2] and "Next try" in row[2] for row in results()[:2])
    for day in range(1, 10):
        work_after(days=day, minutes=day)
    assert len(lms.requests_for("/scores")) == 8
    assert [row[0] for row in results(show="failed")] == ["Ana Li", "Ben Oz"]
    with time_machine.travel(timezone.now() + timedelta(days=10)):
        press("again")
    assert lms.gradebook == {TITLE: RELEASED}


def test_one_students_failure_is_shown_and_holds_up_nobody(lms, people, assignment, released, staff, results):
    people[0].role = "assistant"
    work()
    assert lms.gradebook == {TITLE: {"Ben Oz": 0}}
    assert results()[0][2].startswith("Failed The platform answered: 422")
    assert "is not a student" in results()[0][2]
    assert "1 sent 1 failed" in text_of(
        staff.get(reverse("staff-platform", args=[assignment.course.public_id]))
    )


def test_a_grade_waits_until_the_platform_knows_its_student(
    lms, assignment, instructor, client_of, press, results
):
    dee = make_member(assignment.course, name="Di Ek")
    grade(assignment, "Di Ek", "4")
    release(instructor, assignment)
    press("start")
    assert results()[3][2].startswith("Not enrolled there")
    choose_account(launch(lms, lms.enrol("Di Ek"), browser=client_of(dee)), "mine")
    work()
    assert lms.gradebook == {TITLE: RELEASED | {"Di Ek": 10}}


@on_both
def test_a_column_is_made_once_and_only_when_asked_for(lms, assignment, instructor, press):
    for number in range(3):
        lms.add_column({"label": f"Other {number}", "scoreMaximum": 1})
    release(instructor, assignment)
    work()
    assert TITLE not in lms.gradebook
    lms.mishaps["/columns"] = [None, None, lambda usual: usual() and None]
    press("start")
    work_after(minutes=2)
    assert (len(lms.columns), lms.gradebook[TITLE]) == (4, RELEASED)


def test_a_deleted_column_is_reported_and_made_anew_on_request(lms, released, press, results):
    work()
    lms.columns.clear()
    press("again", everything="")
    assert all("was deleted from that gradebook" in row[2] for row in results()[:2])
    press("again")
    assert lms.gradebook == {TITLE: RELEASED}


def test_a_new_link_gets_the_grades_that_went_to_the_old(lms, teacher, assignment, released):
    work()
    launch(lms, teacher, place(lms, teacher, assignment))
    work()
    assert [len(column["scores"]) for column in lms.columns.values()] == [2, 2]


def test_without_the_right_to_manage_columns_a_launch_names_the_column(lms, people, released, results):
    lms.scopes.remove(COLUMNS)
    launch(lms, people[0])
    work()
    assert "Add the assignment on Canvas, and open it there once" in results()[0][2]
    assert route_of(launch(lms, people[0], released)) == "result"
    work()
    assert lms.gradebook == {TITLE: RELEASED}


def test_nothing_is_sent_once_stopped_or_switched_off(lms, teacher, released, press):
    launch(lms, teacher, released)
    Platform.objects.update(is_active=False)
    work()
    Platform.objects.update(is_active=True)
    press("stop")
    launch(lms, teacher, released)
    work()
    assert lms.gradebook == {TITLE: {}}
    press("start")
    assert lms.gradebook == {TITLE: RELEASED}


def test_a_column_has_one_worker_until_that_one_is_presumed_dead(lms, released):
    claim_job("passback", GradebookColumn.objects.get().pk)
    work_after(seconds=30)
    assert lms.gradebook == {TITLE: {}}
    work_after(minutes=11)
    assert lms.gradebook == {TITLE: RELEASED}


def test_the_list_makes_as_many_queries_for_more_students(assignment, instructor, released, results):
    counts = []
    for _ in range(2):
        work()
        with CaptureQueriesContext(database) as queries:
            results()
        counts.append(len(queries))
        grade(assignment, make_member(assignment.course).name, "5")
        release(instructor, assignment)
    assert counts[0] == counts[1]


def test_a_grade_follows_its_student_when_a_wrong_match_is_put_right(
    lms, people, released, instructor, sync, results
):
    work()
    enrolments.unmatch(instructor, Enrolment.objects.get(subject=people[0].id))
    assert results()[0][2].startswith("Not enrolled there")
    real = lms.enrol("Ana Li")
    sync()
    enrolments.settle(instructor, Enrolment.objects.get(subject=real.id), is_same_person=True)
    work()
    [column] = lms.columns.values()
    assert real.id in column["stamps"]


def test_a_concluded_course_loses_no_column_and_no_edit(lms, people, instructor, assignment, released, press):
    work()
    [column] = lms.columns.values()
    column["scores"][people[1].id] = 3
    grade(assignment, "Ana Li", "10")
    release(instructor, assignment)
    lms.mishaps["/columns"] = [Answer(404), Answer(404)]
    work()
    assert GradebookColumn.objects.get().url == column["id"]
    press("again")
    assert lms.gradebook == {TITLE: {"Ana Li": 25, "Ben Oz": 3}}


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_new_column_names_the_assignments_link_if_it_may(
    lms, people, instructor, assignment, press, is_refused
):
    link = lms.add_link("Search", {"assignment": assignment.public_id})
    launch(lms, people[0], link)
    lms.mishaps["/columns"] = [None, Answer(412)] if is_refused else []
    release(instructor, assignment)
    press("start")
    assert lms.gradebook == {TITLE: RELEASED}
    assert [each.get("resourceLinkId") for each in lms.columns.values()] == [None if is_refused else link]


def test_each_teammate_is_sent_the_grade_with_their_own_factor(lms, teacher, people, instructor):
    project = Project(instructor, names=(), points=25)
    project.ada, project.ben, project.cem = students = instructor.course.members.students().order_by("name")
    add_authors(project.work, list(students))
    project.rate_cem_a_little_less()
    place(lms, teacher, project.assignment)
    project.release()
    work()
    assert lms.gradebook == {project.assignment.title: {"Ana Li": 21.6, "Ben Oz": 21.6, "Cy Wu": 16.6}}
