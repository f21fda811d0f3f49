"""Text that arrives after the deadline, or once the work is final."""

from datetime import timedelta

import pytest

from peerassess.submissions import kept_texts
from peerassess.submissions.models import Answer, KeptText, Submission
from tests.api.clients import Caller, error_of
from tests.factories import dates_in, make_assignment, make_member
from tests.forms import form_data
from tests.pages import text_of
from tests.reviews.pages import url
from tests.submissions.pages import after, autosave, editor, hand_in, press


@pytest.fixture
def assignment(course):
    return make_assignment(course)


def send(way, student, client, assignment, tab):
    if way == "autosave":
        return client.post(url("work-autosave", assignment), tab)
    if way in ("save", "hand-in"):
        return press(client, assignment, tab, way)
    question = assignment.questions.get().pk
    body = {
        "revision": int(tab["revision"]),
        "answers": [{"question": question, "text": tab[f"answer-{question}"]}],
    }
    return Caller(student).send(way, body, assignment_id=assignment.public_id)


@pytest.mark.parametrize("earlier", [autosave, hand_in])
@pytest.mark.parametrize("way", ["autosave", "save", "hand-in", "save_draft", "hand_in"])
def test_it_is_kept_and_staff_can_accept_it(assignment, student, assistant, client_of, way, earlier):
    client, staff = client_of(student), client_of(assistant)
    earlier(client, assignment, "In time.")
    tab = editor(client, assignment, "A second late.")
    page, accept = (url(f"staff-progress-{name}", assignment, student.pk) for name in ("student", "accept"))

    with after(assignment.submit_by):
        for _attempt in range(2):
            answer = send(way, student, client, assignment, tab)
            assert (answer.status_code, "Your text is kept" in answer.text) == (400, True)
        assert "A second late." in text_of(client.get(url("work", assignment)))
        assert "1 student has a draft" in text_of(staff.get(url("staff-progress", assignment)))
        assert "A second late." in text_of(staff.get(page))
        assert not Answer.objects.filter(text="A second late.").exists()

    with after(assignment.submit_by, days=2):
        choice = {"kept": KeptText.objects.get().pk}
        assert [staff.post(accept, choice).status_code for _click in range(2)] == [302, 409]
        work = Submission.objects.in_pool().get(answers__text="A second late.")
        assert work.handed_in_at - assignment.submit_by < timedelta(minutes=1)
        own = text_of(client.get(url("work", assignment)))
        assert ("In time." if earlier is autosave else "Earlier hand-ins") in own


def test_it_can_be_read_but_not_accepted_once_reviewing_has_begun(assignment, student, assistant, client_of):
    client, ids = client_of(student), {"assignment_id": assignment.public_id}
    hand_in(client, assignment, "First.")
    tab = editor(client, assignment, "Second.")
    with after(assignment.submit_by, hours=1):
        client_of(make_member(student.course)).post(url("reviews-next", assignment))
        press(client, assignment, tab, "hand-in")
        staff = Caller(assistant)
        (kept,) = staff.do("list_kept_texts", **ids)
        assert error_of(staff.send("accept_kept_text", text_id=kept["id"], **ids)) == (400, "refused")
        assert Caller(student).do("list_own_kept_texts", **ids) == [kept]
    assert (kept["answers"][0]["text"], Answer.objects.get().text) == ("Second.", "First.")


def test_beyond_the_limit_the_page_says_that_it_is_not_kept(assignment, student, client_of, monkeypatch):
    monkeypatch.setattr(kept_texts, "MAX_KEPT_TEXTS", 1)
    client = client_of(student)
    tabs = [editor(client, assignment, text) for text in ("Kept.", "One too many.")]
    with after(assignment.submit_by):
        pages = [press(client, assignment, tab, "save").text for tab in tabs]
    assert ("cannot keep this one" in pages[1], "One too many." in pages[1]) == (True, True)
    assert list(KeptText.objects.get().texts.values()) == ["Kept."]


@pytest.mark.parametrize("action", ["hand-in", "hand-in-anyway"])
def test_an_editor_from_before_the_deadline_asks_before_work_is_late_and_final(
    course, student, client_of, action
):
    assignment = make_assignment(course, late_until=dates_in("submitting")["submit_by"] + timedelta(days=3))
    client = client_of(student)
    tab = editor(client, assignment, "Half done.")
    with after(assignment.submit_by, minutes=5):
        page = press(client, assignment, tab, action)
        assert "The deadline has passed since you opened this page" in text_of(page)
        assert not Submission.objects.exists()
        page = press(client, assignment, form_data(page, "revision"), "hand-in-anyway")
        assert "Your work is final" in text_of(page)
    assert Answer.objects.get().text == "Half done."
