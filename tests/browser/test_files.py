"""Each kind of work, from the author's upload to the reviewer's page."""

import re
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from peerassess.submissions.models import Answer
from tests.browser.test_accessibility import faults_of
from tests.factories import make_assignment, make_course, make_member
from tests.reviews.pages import url
from tests.submissions import files
from tests.submissions.pages import after

pytestmark = pytest.mark.slow

NAME = "Ada Lovelace"
CLEANING = 60_000
PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture
def assignment(transactional_db):
    assignment = make_assignment(make_course(), rubric=True)
    assignment.questions.update(takes_attachments=True, file_kinds=["documents", "code", "media"])
    return assignment


@pytest.fixture
def editor(assignment, page_of):
    page = page_of(make_member(assignment.course, name=NAME))
    page.goto(url("work", assignment))
    return page


def choose(editor, chosen):
    uploads = [{"name": name, "mimeType": "", "buffer": data} for name, data in chosen.items()]
    editor.get_by_label("Attach files").set_input_files(uploads)


@pytest.fixture
def reviewed(assignment, editor, page_of):
    """Hands a file in, and opens its review. That page must pass axe, and name nobody."""
    later = after(assignment.submit_by)

    def opened(suffix, data, **options):
        choose(editor, {f"Lovelace.{suffix}": data})
        expect(editor.get_by_role("link", name=f"Lovelace.{suffix}")).to_be_visible(timeout=CLEANING)
        editor.get_by_role("button", name="Hand in").click()
        editor.get_by_text("Your work is handed in").wait_for()
        later.start()
        page = page_of(make_member(assignment.course), **options)
        page.goto(url("reviews", assignment))
        page.get_by_role("button", name="Start reviewing").click()
        page.get_by_text("Your draft saves itself").wait_for()
        page.evaluate(Axe().axe_script)
        assert (list(faults_of(page)), "lovelace" in page.content().lower()) == ([], False)
        return page

    yield opened
    later.stop()


def has_loaded(picture):
    picture.scroll_into_view_if_needed()
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_a_file_chosen_before_the_script_arrives_is_attached(assignment, page_of):
    page, held = page_of(make_member(assignment.course)), []
    page.route("**/uploads.js", lambda route: held.append(route))
    with page.expect_request("**/uploads.js"):
        page.goto(url("work", assignment), wait_until="commit")
    choose(page, {"halve.py": files.program()})
    held[0].continue_()
    expect(page.get_by_role("link", name="halve.py")).to_be_visible(timeout=CLEANING)


def test_a_word_essay(reviewed):
    page = reviewed("docx", files.essay(NAME))
    expect(page.get_by_role("heading", name="The cause")).to_be_visible()
    expect(page.get_by_role("cell", name="Neap")).to_be_visible()
    expect(page.locator(".document mfrac")).to_have_text("13")
    has_loaded(page.get_by_role("img", name="Picture 1"))
    work, rubric = (page.locator(pane).bounding_box() for pane in (".viewer-work", ".viewer-side"))
    assert work["width"] > 1.8 * rubric["width"]


def test_an_annotated_pdf(reviewed):
    page = reviewed("pdf", files.worksheet(NAME))
    has_loaded(canvas := page.get_by_role("img", name="Page 1"))
    width = canvas.bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click()
    assert canvas.bounding_box()["width"] == pytest.approx(1.5 * width, abs=1)
    page.get_by_text("Page 1 as text").click()
    for written in ("twelve", "seven, says", "I guessed."):
        expect(page.get_by_text(written)).to_be_visible()


def test_a_notebook(reviewed):
    page = reviewed("ipynb", files.notebook(NAME))
    expect(page.locator(".attachment mfrac")).to_be_visible()
    expect(page.locator('[data-block="2"] [data-line="2"]')).to_have_text("return (a + b) / 2")
    expect(page.get_by_text("ZeroDivisionError")).to_be_visible()
    has_loaded(page.get_by_role("img", name="Picture 1"))


def test_a_zip_of_code_on_a_phone(reviewed):
    long = "".join(f"step({number})\n" for number in range(300))
    page = reviewed("zip", files.zipped(files.unzipped(files.project(NAME)) | {"steps.py": long}), **PHONE)
    page.get_by_role("link", name="halve.py").click()
    expect(page.get_by_text("def halve(n):")).to_be_in_viewport()

    line = page.get_by_text("step(150)")
    line.scroll_into_view_if_needed()
    place = line.bounding_box()["y"]
    page.get_by_role("button", name="Rubric").click()
    expect(level := page.get_by_role("radio", name="Fully").first).to_be_in_viewport()
    level.check()
    page.get_by_role("button", name="The work").click()
    assert line.bounding_box()["y"] == pytest.approx(place, abs=1)


def test_a_video(reviewed):
    video = reviewed("webm", files.recording("webm", NAME, seconds=20)).locator("video")
    expect(video).to_have_js_property("duration", 20)
    seek = "v => new Promise(done => { v.onseeked = () => done(v.currentTime); v.currentTime = 15 })"
    assert video.evaluate(seek) == 15


def test_handing_in_waits_for_an_upload_and_a_refusal_names_its_file(editor):
    choose(editor, {"a.exe": b"MZ\0\0"})
    expect(editor.get_by_text("a.exe was not attached.")).to_be_visible(timeout=CLEANING)
    held = []
    editor.route("**/attachments/", lambda route: held.append(route))
    choose(editor, {"a.py": b"print(1)"})
    expect(editor.get_by_role("progressbar")).to_be_visible()
    editor.get_by_role("button", name="Hand in").click()
    editor.get_by_text("your files are still being attached").wait_for()
    held[0].continue_()
    editor.get_by_text("Your work is handed in").wait_for(timeout=CLEANING)
    assert Answer.objects.get().readable_text == "print(1)"


def test_at_the_deadline_an_unfinished_upload_goes_with_the_hand_in(assignment, editor):
    with after(assignment.submit_by, seconds=-300) as clock:
        editor.reload()
        editor.route("**/attachments/", lambda route: None)
        choose(editor, {"a.py": b"print(1)"})
        clock.move_to(assignment.submit_by - timedelta(seconds=25))
        editor.get_by_role("button", name="Hand in").click()
        editor.get_by_text(re.compile("Your work is (handed in|final)")).wait_for(timeout=CLEANING)
    assert Answer.objects.get().readable_text == "print(1)"
