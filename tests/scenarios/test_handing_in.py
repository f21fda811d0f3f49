from io import BytesIO

import pytest
from lxml import html
from pypdf import PdfReader

from peerassess.reviews.feedback import feedback_for
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.submissions.models import Answer, Attachment, Version
from peerassess.submissions.names import MASK
from tests.factories import make_assignment, make_member, make_user
from tests.forms import form_data
from tests.pages import text_of
from tests.reviews.pages import ask, send, url
from tests.runs.classes import make_class
from tests.submissions.files import pdf, photo, unzipped, word
from tests.submissions.pages import after, attach, autosave, editor, hand_in, press, taking_files


@pytest.fixture
def ada(course):
    return make_member(course, name="Ada Lovelace", student_id="20261815")


def review_page(client, assignment):
    return client.get(url("reviews-write", assignment, ask(client, assignment).public_id))


def files_in(client, page):
    addresses = html.fromstring(page.text).xpath("(//@href | //@src)[contains(., '/attachments/')]")
    return {address: client.get(address) for address in addresses}


def laid_open(data):
    """A file's bytes, with whatever it has packed or encoded spelled out."""
    if data.startswith(b"PK"):
        return b"".join(unzipped(data).values())
    if data.startswith(b"%PDF"):
        reader = PdfReader(BytesIO(data))
        return data + repr([reader.metadata, [page.extract_text() for page in reader.pages]]).encode()
    return data


@pytest.mark.parametrize(
    ("suffix", "make"),
    [
        ("pdf", lambda name: pdf("It is optimal.", author=name)),
        ("docx", lambda name: word(["It is optimal."], author=name, picture=photo(name))),
        ("jpg", photo),
    ],
    ids=["pdf", "docx", "jpg"],
)
def test_attachment_hides_its_author(ada, student, client_of, suffix, make):
    assignment, author, original = taking_files(ada.course), client_of(ada), make(ada.name)
    assert b"Lovelace" in laid_open(original)
    attach(author, assignment, {f"Lovelace-homework.{suffix}": original})
    preview = hand_in(author, assignment, action="preview")
    previewed = {address: file.getvalue() for address, file in files_in(author, preview).items()}
    hand_in(author, assignment)

    with after(assignment.submit_by):
        page = review_page(client_of(student), assignment)
        files = files_in(client_of(student), page)

    assert ("Attachment 1" in text_of(page), "Lovelace" in page.text) == (True, False)
    assert {address: file.getvalue() for address, file in files.items()} == previewed
    assert [file.status_code for file in files.values()] == [200, 200]
    assert not any("Lovelace" in str(file.headers) for file in files.values())
    assert not any(b"Lovelace" in laid_open(data) for data in previewed.values())


def test_scan_is_not_blank(ada, student, client_of):
    assignment = make_class(ada.course, 40, "submitting", words=40)
    assignment.questions.update(takes_attachments=True)
    page = attach(client_of(ada), assignment, {"scan.pdf": photo(kind="PDF")})
    assert "A name in a scan or picture cannot be hidden" in text_of(page)
    assert "Your work is handed in" in text_of(hand_in(client_of(ada), assignment))
    scan = ada.submissions.get().answers.get()

    with after(assignment.submit_by):
        assignment.submissions.exclude(authors=ada).update(load=5)
        page = review_page(client_of(student), assignment)
        assert (page.context["is_blank"], "Attachment 1" in text_of(page)) == (False, True)
        send(client_of(student), student.reviews.get(), "9")
        grading, clustering = (execute(start_run(assignment, kind)) for kind in ("grading", "clustering"))

    adjustments = dict(grading.answer_results.values_list("answer", "for_text"))
    assert (adjustments.pop(scan.pk), any(adjustments.values())) == (0, True)
    assert set(clustering.clusters.values_list("placements__answer", flat=True)) == set(adjustments)


def test_name_in_the_text_is_caught(ada, client_of):
    assignment, author = taking_files(ada.course), client_of(ada)
    will = make_member(ada.course, name="Will Mark")
    page = attach(author, assignment, {"a.docx": word(["Written by Ada Lovelace"])})
    assert "It names you in 1 place" in text_of(page)
    page = hand_in(author, assignment, "It is optimal.\n\nAda Lovelace, 20261815")
    assert "names you: Ada Lovelace, 20261815" in text_of(page)
    assert not ada.submissions.exists()
    hand_in(author, assignment, action="hand-in-anyway")
    ordinary = "Will it end? It will. Mark each node, and mark its parent."
    assert "Your work is handed in" in text_of(hand_in(client_of(will), assignment, ordinary))

    with after(assignment.submit_by):
        assert ordinary in text_of(review_page(author, assignment))
        page = review_page(client_of(will), assignment)
        assert (page.text.count(MASK), "Lovelace" in page.text, "20261815" in page.text) == (3, False, False)
        review, comment = will.reviews.get(), "This will do.\nRegards, Will"
        assert send(client_of(will), review, comment=comment).context["names"] == ["Will"]
        assert "Your review is saved" in send(client_of(will), review, comment=comment, despite_name="1").text
        (feedback,) = feedback_for(ada, assignment)
    assert feedback.marks[0].comment == f"This will do.\nRegards, {MASK}"


def test_a_name_that_the_roster_lacks_is_caught_too(course, student, client_of):
    assignment = make_assignment(course)
    peggy = make_member(course, name="Margaret Hamilton", user=make_user(name="Peggy Heafield"))
    assert "names you: Peggy" in text_of(hand_in(client_of(peggy), assignment, "Done.\nPeggy"))
    hand_in(client_of(peggy), assignment, action="hand-in-anyway")
    with after(assignment.submit_by):
        assert f"Done. {MASK}" in text_of(review_page(client_of(student), assignment))


def test_second_tab_loses_nothing(course, student, client_of):
    assignment, client = make_assignment(course), client_of(student)
    stale = editor(client, assignment, "From the old tab.")
    autosave(client, assignment, "Newer text.")

    saved = client.post(url("work-autosave", assignment), stale)
    assert (saved.status_code, list(saved.json()["values"].values())) == (409, ["Newer text."])
    for action in ("save", "hand-in", "hand-in-anyway"):
        page = press(client, assignment, stale, action)
        assert (page.status_code, "Yours has not replaced it" in page.text) == (409, True)
        stale = form_data(page, "revision")
        assert "From the old tab." in stale.values()

    assert "Newer text." in editor(client, assignment).values()
    assert not student.submissions.exists()


def test_hand_in_can_be_replaced(ada, student, client_of):
    assignment, client = taking_files(ada.course), client_of(ada)
    attach(client, assignment, {"wrong.pdf": pdf("A shopping list.")})
    hand_in(client, assignment, "The wrong text.")
    press(client, assignment, editor(client, assignment) | {"detach": Attachment.objects.get().public_id}, "")
    attach(client, assignment, {"right.pdf": pdf("A proof.")})
    page = text_of(hand_in(client, assignment, "The right text."))

    first, second = (version.public_id for version in Version.objects.all())
    assert (first in page, second in page) == (True, True)
    assert "The wrong text. wrong.pdf" in text_of(client.get(url("work-receipt", assignment, first)))
    assert "The right text. right.pdf" in text_of(client.get(url("work-receipt", assignment, second)))
    assert client_of(student).get(url("work-receipt", assignment, second)).status_code == 404

    tab = editor(client, assignment, "An afterthought.")
    with after(assignment.submit_by):
        assert "can no longer change" in press(client, assignment, tab, "hand-in").text
        read = text_of(review_page(client_of(student), assignment))
    assert ("The right text." in read, "A proof." in read, "shopping" in read) == (True, True, False)
    assert Answer.objects.get().readable_text == "The right text.\n\nA proof."
