from playwright.sync_api import expect

from peerassess.grades.appeals import raise_appeal
from peerassess.grades.queue import waiting
from peerassess.reviews.models import StaffScore
from tests.factories import make_assignment, make_member, make_submission
from tests.grades.classes import make_class, release
from tests.reviews.pages import url


def test_staff_score_comment_and_go_on_by_keyboard(page_of, assistant):
    assignment = make_assignment(assistant.course, "grading", mode="staff", rubric=True)
    for name in ("Ada", "Grace"):
        make_submission(assignment, make_member(assistant.course, name=name), text=f"{name} was here.")
    skipped, scored = waiting(assignment)
    page = page_of(assistant)
    page.goto(url("staff-queue", assignment))
    page.get_by_role("button", name="Start with the most urgent").press("Enter")
    first_level = page.get_by_role("radio").first

    expect(page.get_by_text(skipped.text)).to_be_visible()
    expect(first_level).to_be_focused()
    page.keyboard.press("Control+.")
    expect(page.get_by_text(scored.text)).to_be_visible()
    expect(first_level).to_be_focused()
    page.keyboard.type("21See step 2.")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("No more of these answers need a look")).to_be_visible()
    assert list(StaffScore.objects.values_list("answer", "value", "comment")) == [
        (scored.pk, 7.5, "See step 2.")
    ]


def test_enter_in_the_new_score_changes_the_grade_and_does_not_uphold_it(page_of, instructor):
    group = make_class(instructor.course)
    release(instructor, group.assignment)
    appeal = raise_appeal(group.students[0], group.assignment, group.answer().question_id, "Look again.")
    page = page_of(instructor)
    page.goto(url("staff-queue-appeal", group.assignment, appeal.pk))

    page.get_by_label("Reply to the student").fill("You are right.")
    page.get_by_label("Score from 0 to 10").fill("9")
    page.keyboard.press("Enter")

    expect(page.get_by_text("The appeal is decided")).to_be_visible()
    appeal.refresh_from_db()
    assert appeal.outcome == "changed"
