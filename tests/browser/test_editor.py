import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.factories import make_assignment
from tests.scenarios.test_word_limits import COUNTS
from tests.submissions.files import photo

PASTE = """(area, bytes) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "image.jpg", { type: "image/jpeg" }));
  area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def test_a_pasted_picture_reaches_the_student_who_formats_and_counts(course, instructor, student, page_of):
    page = page_of(instructor)
    page.goto(reverse("staff-assignments-new", args=[course.public_id]))
    page.on("dialog", lambda dialog: dialog.accept("A maze"))
    page.fill("#id_title", "Mazes")
    page.fill("#id_prompt", "Solve it.")
    page.locator("#id_prompt").evaluate(PASTE, list(photo()))
    page.get_by_alt_text("A maze").wait_for(timeout=60_000)
    page.get_by_role("button", name="Create assignment").click()
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url(lambda url: "setup" not in url)
    assignment = course.assignments.get()
    assignment.questions.update(word_limit=8)

    page = page_of(student)
    page.goto(reverse("work", args=[assignment.public_id]))
    expect(page.get_by_alt_text("A maze")).to_have_js_property("naturalWidth", 60)
    area = page.get_by_label("Your answer")
    for text, words in COUNTS.items():
        area.fill(text)
        shown = f"{'Over the limit ' * (words > 8)}{words} of 8 words"
        expect(page.locator(".word-count")).to_have_text(shown)

    area.fill("left\nright")
    for button, text in [
        ("Italic", "*left*\n*right*"),
        ("Bold", "***left***\n***right***"),
        ("Italic", "**left**\n**right**"),
        ("List", "- **left**\n- **right**"),
    ]:
        area.select_text()
        page.get_by_role("button", name=button).click()
        expect(area).to_have_value(text)
    area.press("ControlOrMeta+z")
    expect(area).to_have_value("**left**\n**right**")

    area.fill("x")
    for key in ("ControlOrMeta+a", "Shift+Tab", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(area).to_be_focused()
    expect(page.get_by_text("Draft saved")).to_be_visible()
    assert list(assignment.drafts.get().texts.values()) == ["$x$"]


@pytest.mark.parametrize(("width", "is_open"), [(390, False), (1200, True)])
def test_the_rubric_is_folded_where_it_would_push_hand_in_away(course, student, page_of, width, is_open):
    page = page_of(student, viewport={"width": width, "height": 800})
    page.goto(reverse("work", args=[make_assignment(course).public_id]))

    expect(page.locator("details.rubric").first).to_have_js_property("open", is_open)
