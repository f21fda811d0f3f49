"""Grading through the workspace, by keyboard alone."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from peerassess.grades.computed import grades_of
from peerassess.reviews.models import StaffScore
from tests.factories import make_course, make_member
from tests.groups.classes import LOST, RIGHT, WORTH, WRONG, arrangement, grouped, make_quiz, scores
from tests.groups.pages import url
from tests.services.observing import loaded_by

PATIENCE = 90_000
# A full page load would take the count away with it.
COUNT_SWAPS = """() => {
    window.swaps = 0;
    document.addEventListener("htmx:afterSettle", ({ target }) => (swaps += target.id === "workspace"));
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def send(page, key):
    """Press a key that goes to the server, and wait for the workspace to show its reply."""
    before = page.evaluate("swaps")
    page.keyboard.press(key)
    page.wait_for_function("before => swaps > before", arg=before, timeout=PATIENCE)


def ticked(page):
    return [text.strip() for text in page.locator(".line:has(:checked) .said").all_inner_texts()]


def test_a_quiz_is_graded_and_released_on_a_real_site(one_machine, open_page):
    serving = one_machine.serve()
    instructor = make_member(make_course(), "instructor")
    question = make_quiz(instructor.course, groups=None)
    page = open_page(one_machine.url)
    page.context.add_cookies([one_machine.cookie_of(instructor.user)])
    page.goto(url("question", question))
    page.evaluate(COUNT_SWAPS)

    # The scheduler starts a run, and the open page follows.
    expect(page.get_by_role("link", name="Open the next group")).to_be_visible(timeout=PATIENCE)
    send(page, "n")
    skipped = page.url
    send(page, "Control+.")
    assert page.url != skipped
    for _ in range(6):
        page.keyboard.type(str(WORTH[page.locator(".single .prose").inner_text().strip()]))
        send(page, "Enter")
    send(page, "s")
    expect(page.locator(".line")).to_have_count(9, timeout=PATIENCE)
    if page.get_by_text("Newer suggestions are on their way").is_visible():
        expect(page.get_by_text("Show the newer suggestions")).to_be_visible(timeout=PATIENCE)
        send(page, "s")
    assert len(scores(question)) == 6

    while page.locator(".line input:not(:checked)").count():
        press(page, "a")
    expect(page.get_by_role("button", name="Accept 9 scores")).to_be_enabled()
    send(page, "Control+Enter")
    send(page, "o")
    assert scores(question) == WORTH
    assert loaded_by(serving.web_processes(), "numpy", "sklearn") == ["numpy"]

    expect(page.get_by_role("link", name="Release the grades")).to_be_focused()
    press(page, "Enter")
    page.get_by_role("button", name="Release grades").press("Enter")
    expect(page.locator(".heading .phase-released")).to_be_visible(timeout=PATIENCE)
    assert sorted(grade.final for grade in grades_of(question.assignment).values()) == sorted(WORTH.values())


@pytest.fixture
def question(transactional_db):
    return make_quiz(make_course(), rubric=True)


@pytest.fixture
def page(question, page_of):
    page = page_of(make_member(question.assignment.course, "assistant"))
    page.goto(reverse("staff-groups", args=[question.assignment.public_id]))
    page.evaluate(COUNT_SWAPS)
    send(page, "Enter")
    return page


def test_groups_are_scored_by_rubric_without_their_odd_ones(page, question):
    first, odd, aside, *rest = ticked(page)
    press(page, "j", "x")
    send(page, "Enter")
    expect(page.locator(".single")).to_contain_text(aside)
    send(page, "Control+.")
    press(page, "2", "1")
    page.keyboard.type("Say why, too.")
    press(page, "Escape")
    send(page, "e")
    # What was unticked and typed has outlived those trips to the server.
    assert ticked(page) == [first, *rest]
    expect(page.get_by_label("Comment", exact=True)).to_have_value("Say why, too.")
    expect(page.get_by_role("button", name="Score 4 answers")).to_be_visible()
    send(page, "Control+Enter")
    assert scores(question) == dict.fromkeys([first, *rest], 7.5)
    assert ticked(page) == []

    page.get_by_role("checkbox", name=odd, exact=True).check()
    page.get_by_role("checkbox", name=rest[0], exact=True).check()
    expect(page.get_by_role("button", name="Score 1 answer")).to_be_visible()
    page.get_by_label("Also the one that has a score").check()
    expect(page.get_by_role("button", name="Score 2 answers")).to_be_visible()
    press(page, "2", "2", "ArrowDown", "Enter")
    send(page, "Control+Enter")
    assert StaffScore.objects.filter(value=10, comment="Say why, too.").count() == 2
    assert sorted(ticked(page)) == sorted(WRONG)

    send(page, "u")
    assert scores(question) == dict.fromkeys([first, *rest], 7.5)
    assert arrangement(question) == grouped(set(RIGHT) - {aside}, [aside], WRONG, LOST)


def test_groups_are_split_renamed_merged_and_moved_into(page, question):
    press(page, "a", "x", "x")
    terse = ticked(page)
    press(page, "p")
    expect(page.get_by_role("heading", name="Make a new group of 2 answers")).to_be_visible()
    page.keyboard.type("Terse")
    send(page, "Enter")
    press(page, "r", "End")
    page.keyboard.type(" but right")
    send(page, "Enter")
    expect(page.get_by_role("heading", name="Terse but right")).to_be_visible()

    press(page, "Space", "m", "3")
    send(page, "Enter")
    press(page, "g", "ArrowDown")
    send(page, "Enter")
    assert arrangement(question) == grouped(set(RIGHT) - set(terse), WRONG + terse[:1], LOST + terse[1:])

    page.go_back()
    expect(page.get_by_text("have no staff score")).to_be_visible()
