import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from peerassess.reviews.models import Score
from tests.factories import make_course
from tests.reviews.classes import reviewing_class
from tests.reviews.pages import url


@pytest.fixture
def grader(transactional_db):
    return reviewing_class(make_course(), 2, rubric=True)[1][0]


@pytest.fixture
def page(grader, page_of):
    page = page_of(grader)
    page.goto(url("reviews", grader.course.assignments.get()))
    page.get_by_role("button", name="Start reviewing").press("Enter")
    expect(page.get_by_text("Your draft saves itself")).to_be_visible()
    return page


def test_rubric_works_by_keyboard(page):
    correctness, clarity = (page.get_by_role("group", name=name) for name in ("Correctness", "Clarity"))
    expect(correctness.get_by_role("radio")).to_have_count(3)
    page.get_by_role("button", name="Comment on a passage").focus()

    page.keyboard.press("Tab")
    expect(correctness.get_by_role("radio", name="Missing")).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "Tab", "ArrowDown", "Tab"):
        page.keyboard.press(key)
    expect(clarity.get_by_role("radio", name="Partly")).to_be_checked()
    page.keyboard.type("No mouse needed.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    expect(page.get_by_text("You have written all your reviews")).to_be_visible()
    assert list(Score.objects.values_list("value", "comment")) == [(7.5, "No mouse needed.")]


def test_draft_survives_expired_login(grader, page):
    grader.user.set_password("correct horse battery")
    comment, chosen = page.get_by_label("Comment"), page.get_by_role("radio", name="Fully").first
    chosen.check()
    comment.fill("The first half.")
    expect(page.get_by_text("Draft saved")).to_be_visible()

    page.context.set_offline(True)
    comment.fill("The first half. Then the train left.")
    expect(page.get_by_text("Not saved: no connection")).to_be_visible()
    Session.objects.all().delete()
    grader.user.save()
    page.context.set_offline(False)
    expect(page.get_by_text("Not saved: you are signed out")).to_be_visible()

    page.get_by_role("link", name="Sign in again").click()
    page.locator("[name=login]").fill(grader.user.username)
    page.locator("[name=password]").fill("correct horse battery")
    with page.expect_response("**/draft/"):
        page.keyboard.press("Enter")

    expect(comment).to_have_value("The first half. Then the train left.")
    expect(chosen).to_be_checked()
    assert "The first half. Then the train left." in grader.reviews.get().draft.values()
