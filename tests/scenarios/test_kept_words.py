"""What a writer is told before others read their text, and the ordinary words that they may keep."""

import pytest
from lxml import html

from peerassess.reviews.feedback import feedback_for
from peerassess.submissions.display import answers_for_peer
from peerassess.submissions.names import MASK
from tests.api.clients import Caller
from tests.factories import make_assignment, make_member, make_submission, make_user
from tests.pages import text_of
from tests.reviews.pages import ask, send, url
from tests.submissions.pages import editor, hand_in, press

TEXT = "Per Newton, it falls.\n\nKim Newton"


@pytest.fixture
def kim(course):
    return make_member(course, name="Kim Newton", user=make_user(username="quietfox7"))


def boxes(page):
    return {
        box.get("value"): box.checked for box in html.fromstring(page.text).xpath("//*[@name='kept_words']")
    }


def peers_read(author):
    (answer,) = answers_for_peer(author.submissions.get()).values()
    return answer.text


def test_an_author_keeps_a_word_and_can_take_that_back(kim, client_of):
    assignment, client = make_assignment(kim.course), client_of(kim)
    assert boxes(hand_in(client, assignment, TEXT)) == {"Newton": False}
    page = press(client, assignment, editor(client, assignment) | {"kept_words": "Newton"}, "hand-in-anyway")
    assert boxes(page) == {"Newton": True}
    assert peers_read(kim) == f"Per Newton, it falls.\n\n{MASK}"
    assert "Per Newton" in client.get(url("work-preview", assignment)).text

    press(client, assignment, editor(client, assignment) | {"kept_words": []}, "hand-in-anyway")
    assert "Newton" not in peers_read(kim)


def test_a_reviewer_keeps_a_word(kim, student, client_of):
    assignment, client = make_assignment(kim.course, "reviewing"), client_of(kim)
    make_submission(assignment, student)
    review, comment = ask(client, assignment), "The unit is the Newton."
    assert boxes(send(client, review, comment=comment)) == {"Newton": False}
    assert "Your review is saved" in send(client, review, comment=comment, kept_words="Newton").text
    assert feedback_for(student, assignment)[0].marks[0].comment == comment
    assert boxes(client.get(url("reviews-write", assignment, review.public_id))) == {"Newton": True}


def test_words_are_kept_through_the_api_until_others_are_sent(kim, student):
    assignment, reviewing = make_assignment(kim.course), make_assignment(kim.course, "reviewing")
    caller, question = Caller(kim), assignment.questions.get().pk
    for text, more in [("One Newton.", {"kept_words": ["newton"]}), ("Half a Newton.", {})]:
        body = {"answers": [{"question": question, "text": text}]} | more
        caller.do("hand_in", body, assignment_id=assignment.public_id)
        assert peers_read(kim) == text

    make_submission(reviewing, student)
    review = caller.do("start_review", {}, assignment_id=reviewing.public_id)["review"]["id"]
    mark = {"question": reviewing.questions.get().pk, "value": 5, "comment": "One Newton."}
    body = {"marks": [mark], "kept_words": ["Newton"]}
    caller.do("finish_review", body, assignment_id=reviewing.public_id, review_id=review)
    assert feedback_for(student, reviewing)[0].marks[0].comment == "One Newton."


def test_a_username_is_hidden(kim, client_of):
    hand_in(client_of(kim), make_assignment(kim.course), "quietfox7@lab:~$ make", "hand-in-anyway")
    assert peers_read(kim) == f"{MASK}@lab:~$ make"


def test_a_writer_is_told_of_a_formula_that_cannot_be_typeset(kim, student, client_of):
    assignment, client, text = make_assignment(kim.course), client_of(kim), r"It is $\frak{1$."
    assert r"The formula $\frak{1$ cannot be displayed" in text_of(hand_in(client, assignment, text))
    assert not kim.submissions.exists()
    draft = Caller(kim).do("get_draft", assignment_id=assignment.public_id)
    assert len(draft["answers"][0]["cautions"]) == 1
    Caller(kim).do("hand_in", draft, assignment_id=assignment.public_id)  # A caution holds up no program.

    reviewing = make_assignment(kim.course, "reviewing")
    make_submission(reviewing, student)
    assert "cannot be displayed" in send(client, ask(client, reviewing), comment=text).text
