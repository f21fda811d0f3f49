import pytest
from django.utils import timezone
from playwright.sync_api import expect

from peerassess.submissions.models import Answer
from tests.factories import make_course, make_member
from tests.reviews.pages import url
from tests.submissions.files import photo
from tests.submissions.pages import taking_files

SAVED = "Draft saved, but not handed in"
PATIENCE = 30_000


@pytest.fixture
def writer(transactional_db):
    return make_member(make_course())


@pytest.fixture
def page(writer, page_of):
    page = page_of(writer)
    page.goto(url("work", taking_files(writer.course)))
    return page


def answer(page):
    return page.get_by_label("Your answer")


def sees(page, text):
    expect(page.get_by_text(text)).to_be_visible(timeout=PATIENCE)


def stored(writer):
    (text,) = writer.drafts.get().texts.values()
    return text


def test_a_student_writes_previews_attaches_and_hands_in(writer, page):
    text = "\nSince $h(n) \\le h^*(n)$,\nit is optimal."
    answer(page).fill(text)
    sees(page, SAVED)
    page.reload()
    expect(answer(page)).to_have_value(text)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".typeset math")).to_be_visible(timeout=PATIENCE)

    page.get_by_label("Attach files").set_input_files({"name": "tree.jpg", "mimeType": "", "buffer": photo()})
    sees(page, "A name in a scan or picture")
    answer(page).fill("Typed at the last moment.")
    page.get_by_role("button", name="Hand in").click()

    sees(page, "Your work is handed in")
    assert list(Answer.objects.values_list("text", "attachments__name")) == [
        ("Typed at the last moment.", "tree.jpg")
    ]


def test_text_typed_offline_outlives_the_tab(writer, page):
    page.context.set_offline(True)
    answer(page).fill("Written in a tunnel.")
    sees(page, "Not saved: no connection")
    page.close()
    page.context.set_offline(False)

    reopened = page.context.new_page()
    reopened.goto(page.url)

    sees(reopened, SAVED)
    assert stored(writer) == "Written in a tunnel."


def test_a_save_whose_answer_was_lost_is_no_conflict(writer, page):
    page.route("**/draft/", lambda route: (route.fetch(), route.abort()), times=1)
    answer(page).fill("One.")
    sees(page, "Not saved: no connection")
    answer(page).fill("One. Two.")
    sees(page, SAVED)
    assert stored(writer) == "One. Two."


@pytest.mark.parametrize(
    ("choice", "kept", "set_aside"),
    [
        ("Keep both", "Newer.\n\nStale.", None),
        ("Go on with the other text", "Newer.", "Stale."),
        ("Go on with this tab’s text", "Stale.", "Newer."),
    ],
)
def test_a_stale_tab_asks_and_keeps_both_texts(writer, page, choice, kept, set_aside):
    other = page.context.new_page()
    other.goto(page.url)
    answer(other).fill("Newer.")
    sees(other, SAVED)

    answer(page).fill("Stale.")
    page.get_by_role("button", name="Hand in").click()
    sees(page, "Not saved: there is newer text")
    assert (stored(writer), writer.submissions.exists()) == ("Newer.", False)
    page.get_by_role("button", name=choice).click()

    sees(page, SAVED)
    assert stored(writer) == kept
    if set_aside:
        page.reload()
        expect(page.get_by_role("textbox", name="The other text")).to_have_value(set_aside)


def test_the_page_says_why_a_draft_is_not_saved(writer, page):
    answer(page).fill("a" * 50_001)
    sees(page, "Not saved: The text has 50001 characters")

    writer.course.archived_at = timezone.now()
    writer.course.save()
    answer(page).fill("Shorter.")
    sees(page, "Not saved: This course is archived")

    writer.status = "dropped"
    writer.save()
    answer(page).fill("Shorter still.")
    sees(page, "Not saved: This page is no longer open to you")
