"""What starts ticked in a group of mixed answers, on its page and in the API."""

import pytest
from lxml import html

from peerassess.groups import arranging
from peerassess.groups.models import AnswerGroup, Unticked, Workspace
from peerassess.groups.regrouping import catch_up
from peerassess.jobs.attempts import do_job_now
from peerassess.web.staff.groups import group as group_pages
from tests.api.clients import Caller
from tests.groups.classes import LOST, RIGHT, WRONG, group_of, ids_of, make_quiz, scores
from tests.groups.pages import url
from tests.pages import text_of

TYPICAL = "Steel has a higher strength"
CLOSE = ["Because steel has a higher strength", "Steel has higher strength."]
OPPOSITE, DENIED, FAR = "Steel has a lower strength", "Steel has no higher strength", "It is shiny and grey"
ESSAY = "So it goes. " * 100


@pytest.fixture
def question(course):
    return make_quiz(course, [FAR, OPPOSITE, OPPOSITE, DENIED, *CLOSE, *[TYPICAL] * 4], groups=1)


@pytest.fixture
def staff(client_of, assistant):
    return client_of(assistant)


def read(client, question, text, **query):
    response = client.get(url("group", question, group_of(question, text).pk), query)
    return html.fromstring(response.text)


def lines(page, condition=""):
    found = page.xpath(f"//div[@data-line][.//input{condition}]//*[@class='said']")
    return [each.text_content() for each in found]


def ticked(page):
    return set(lines(page, "[@checked]"))


def give(client, question, page, value, untick=()):
    """As the browser sends it."""
    data = {
        name: page.xpath(f"//form[@id='score']/input[@name='{name}']/@value") for name in ("group", "shown")
    }
    boxes = page.xpath("//input[@name='answers'][@checked]/@value")
    data["answers"] = [box for box in boxes if box not in map(str, untick)]
    return client.post(url("score", question), data | {f"q{question.pk}-value": value}, follow=True)


def test_a_mixed_group_opens_in_order_with_only_the_close_answers_ticked(question, staff):
    page = read(staff, question, TYPICAL)
    assert lines(page) == [TYPICAL, *reversed(CLOSE), DENIED, OPPOSITE, FAR]
    assert ticked(page) == {TYPICAL, *CLOSE}
    assert ticked(read(staff, question, TYPICAL, q="lower")) == set()
    assert ticked(read(staff, question, TYPICAL, by="subgroup")) == {TYPICAL, *CLOSE}


def test_the_commonest_of_the_rest_comes_next_and_what_was_unticked_stays_so(question, staff):
    odd = ids_of(question, CLOSE[:1])
    after = give(staff, question, read(staff, question, TYPICAL), "10", untick=odd)
    assert scores(question) == {TYPICAL: 10, CLOSE[1]: 10}
    assert list(Unticked.objects.values_list("answer", flat=True)) == odd
    assert "Typical of the answers still to grade" in text_of(after)
    assert ticked(html.fromstring(after.text)) == {OPPOSITE}


def test_other_pages_offer_only_their_close_answers(question, staff, monkeypatch):
    monkeypatch.setattr(group_pages, "LINES_A_PAGE", 2)
    first, second, third = (read(staff, question, TYPICAL, page=number) for number in (1, 2, 3))
    assert first.xpath("//input[@id='elsewhere']/@value") == list(map(str, ids_of(question, CLOSE[:1])))
    assert (ticked(second), ticked(third)) == ({CLOSE[0]}, set())


def test_it_holds_after_merging_moving_and_splitting(course, staff, assistant):
    question = make_quiz(course)
    arranging.merge_groups(assistant, group_of(question, WRONG[0]), group_of(question, RIGHT[0]))
    arranging.move_answers(assistant, ids_of(question, LOST[:1]), group_of(question, RIGHT[0]))
    assert ticked(read(staff, question, RIGHT[0])) == set(RIGHT)

    arranging.split_off(assistant, question, ids_of(question, RIGHT + LOST[:1]))
    assert WRONG[0] in ticked(read(staff, question, WRONG[0]))
    assert ticked(read(staff, question, RIGHT[0])) in (set(RIGHT), {LOST[0]})

    arranging.set_aside(assistant, question, ids_of(question, [WRONG[1], LOST[1]]))
    assert len(ticked(read(staff, question, WRONG[1]))) == 1


def test_long_answers_start_ticked_only_if_they_are_identical(course, staff):
    question = make_quiz(course, [f"{ESSAY}Yes"] * 3 + [f"{ESSAY}No"], groups=1)
    assert ticked(read(staff, question, f"{ESSAY}Yes")) == {f"{ESSAY}Yes"}


def test_the_api_tells_likeness_and_what_starts_ticked(question, assistant):
    ids = {"assignment_id": question.assignment.public_id, "question_id": question.pk}
    (group,) = Caller(assistant).send("list_groups", **ids).json()["results"]
    assert group["answers"] == list(question.answers.order_by("pk").values_list("pk", flat=True))
    assert sorted(group["ticked"]) == ids_of(question, [TYPICAL, *CLOSE])
    assert group["by_likeness"][0] == {"answer": group["typical"], "likeness": 1, "is_close": True}
    last = group["by_likeness"][-1]
    assert ([last["answer"]], last["is_close"]) == (ids_of(question, [FAR]), False)


def test_groups_of_an_earlier_version_get_whole_phrases(course):
    question = make_quiz(course)
    AnswerGroup.objects.update(phrases=["of the axis changes", "the angle of"])
    Workspace.objects.update(arrangement="", basis="1 0 None 15 15 0 None", refresh_asked_at=None)
    catch_up(question)
    do_job_now("suggestions", question.pk)
    for texts in (RIGHT, WRONG, LOST):
        assert str(group_of(question, texts[0])) in {text.lower() for text in texts}
