"""What is typed in a form outlasts the other actions on its page."""

from playwright.sync_api import expect

from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import StaffScore
from tests.grades.classes import make_class
from tests.groups.classes import RIGHT, group_of, make_quiz
from tests.groups.pages import url as workspace_url
from tests.reviews.pages import url


def test_a_score_outlasts_excluding_a_review(page_of, assistant):
    group = make_class(assistant.course)
    flag_review(group.students[0], group.submissions[0].reviews.first(), "Rude.")
    page = page_of(assistant)
    page.goto(url("staff-answer", group.assignment, group.answer().pk))
    page.get_by_label("Score from 0 to 10").fill("6")
    page.get_by_label("Comment").fill("Half way there.")

    page.get_by_text("Exclude this review").first.click()
    page.get_by_label("Reason, for the log").first.press("Control+Enter")

    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert not StaffScore.objects.exists()
    expect(page.get_by_label("Comment")).to_have_value("Half way there.")
    page.get_by_label("Comment").press("Control+Enter")
    expect(page.get_by_text("Staff scores: 6 counts")).to_be_visible()
    assert "Half way" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_groups_score_outlasts_opening_a_line_and_undoing(page_of, assistant):
    question = make_quiz(assistant.course)
    page, group = page_of(assistant), workspace_url("group", question, group_of(question, RIGHT[0]).pk)
    page.goto(group)
    comment, boxes = (
        page.get_by_label("Comment", exact=True),
        page.locator("#lines [name=answers][type=checkbox]"),
    )
    comment.fill("Well put.")

    page.get_by_role("link", name="Open").first.press("Enter")
    expect(page.get_by_role("heading", name="Your score")).to_be_visible()
    page.get_by_label("Score from 0 to 10").fill("4")
    page.keyboard.press("Control+Enter")
    expect(comment).to_have_value("Well put.")

    page.get_by_role("button", name="Undo score").click()
    expect(page.get_by_role("button", name="Redo score")).to_be_visible()
    page.goto(group)
    expect(comment).to_have_value("Well put.")

    boxes.first.uncheck()
    page.get_by_label("Score from 0 to 10").fill("10")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Unticked earlier")).to_be_visible()
    expect(boxes).not_to_be_checked()
    expect(comment).to_have_value("")
