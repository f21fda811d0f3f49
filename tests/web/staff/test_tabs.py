import re

import pytest
from django.urls import reverse
from lxml import html

from peerassess.web.tabs import assignment_tabs, current_tab
from tests.factories import make_assignment, make_review, make_students, make_submission
from tests.grades.classes import make_class
from tests.pages import text_of
from tests.tour.routes import page_routes


@pytest.fixture
def tabs_on(client_of, instructor):
    """The tabs and the sub-tabs of a page, with a star on the current ones."""

    def read(assignment, route="staff-overview", who=instructor):
        page = html.fromstring(client_of(who).get(reverse(route, args=[assignment.public_id])).text)
        return [
            ", ".join(each.text + "*" * bool(each.get("aria-current")) for each in page.xpath(links))
            for links in ("//nav[@class='tabs']/a", "//nav[@class='pills subtabs']/a")
        ]

    return read


def test_an_empty_draft_has_two_tabs(course, tabs_on):
    draft = make_assignment(course, "draft")
    assert tabs_on(draft) == ["Overview*, Set-up", ""]
    assert tabs_on(draft, "staff-setup")[1] == "Questions*, Basics and dates, Reviewing, More"


def test_tabs_come_as_they_get_something_to_show(course, tabs_on):
    ana, ben = make_students(course, 2)
    writing, reviewing = make_assignment(course), make_assignment(course, "reviewing")
    make_submission(writing, ana)
    assert tabs_on(writing) == ["Overview*, Set-up", "Summary*, Students"]
    work = make_submission(reviewing, ana)
    assert tabs_on(reviewing)[0] == "Overview*, Reviews, Similar answers, Grades, Set-up"
    make_review(work, ben)
    assert tabs_on(reviewing)[0] == "Overview*, Reviews, Similar answers, Ranking, Grades, Set-up"


@pytest.mark.parametrize("rubric", [False, True])
def test_insight_needs_more_than_the_peers_plain_scores(course, tabs_on, rubric):
    ana, ben = make_students(course, 2)
    assignment = make_assignment(course, "reviewing", rubric=rubric)
    make_review(make_submission(assignment, ana), ben)
    assert ("Insight" in tabs_on(assignment)[1]) == rubric


def test_an_assistant_in_an_exam_has_neither_reviews_nor_set_up(course, student, assistant, tabs_on):
    exam = make_assignment(course, "grading", mode="staff")
    make_submission(exam, student)
    assert tabs_on(exam, "staff-queue", assistant) == [
        "Overview, Similar answers, Grades*",
        "All grades, Needs a look*",
    ]


@pytest.mark.parametrize(
    ("route", "current"),
    [
        ("staff-results", "Ranking*"),
        ("staff-groups", "Similar answers*"),
        ("staff-queue", "Needs a look*"),
        ("staff-runs", "Calculations*"),
        ("staff-setup-methods", "More*"),
        ("staff-setup-practice", "Reviewing*"),
    ],
)
def test_the_address_of_an_empty_tab_works_and_says_where_it_is(course, tabs_on, route, current):
    assert current in ", ".join(tabs_on(make_assignment(course, "draft"), route))


def test_every_staff_page_of_an_assignment_lies_under_one_of_six_tabs(
    course, instructor, django_assert_num_queries
):
    assignment = make_assignment(course)
    with django_assert_num_queries(1):
        tabs = assignment_tabs(instructor, assignment)
    routes = [each.name for each in page_routes() if each.pattern.startswith("staff/assignments/")]
    assert len(tabs) == 6
    assert [name for name in routes if not current_tab(tabs, name)] == ["staff-view-as", "staff-view-as-end"]


def test_model_terms_appear_only_where_a_method_is_chosen_or_inspected(course, instructor, client_of):
    assignment = make_class(course, method="factorization", algorithm="spectral").assignment
    client, naming = client_of(instructor), set()
    for route in page_routes():
        if route.pattern.startswith("staff/assignments/") and route.parameters == ("assignment_id",):
            page = client.get(route.url({"assignment_id": assignment.public_id}))
            is_page = page.status_code == 200 and not page.streaming and "<main" in page.text
            if is_page and re.search("factoriz|xlm|spectral|cluster", text_of(page), re.IGNORECASE):
                naming.add(route.name)
    assert naming == {"staff-setup-methods", "staff-runs"}
