from decimal import Decimal

import pytest
from lxml import html

from peerassess.groups.scoring import accept_suggestions
from peerassess.jobs.attempts import do_job_now
from peerassess.refusals import Conflict
from peerassess.workflows.item_changes import change_item
from tests.api.clients import Caller
from tests.groups.classes import LOST, RIGHT, WRONG, answer_of, make_quiz
from tests.groups.pages import url
from tests.items.classes import make_items, tick, value_of
from tests.pages import text_of


@pytest.fixture
def question(course):
    return make_quiz(course)


@pytest.fixture
def items(question, assistant):
    """By text. The wrong and the lost get the same score, so only their likeness tells their items apart."""
    made = make_items(assistant, question, 0, -8, -8)
    for texts, item in zip([RIGHT, WRONG, LOST], made, strict=True):
        for text in texts[:2]:
            tick(assistant, answer_of(question, text), item)
    do_job_now("suggestions", question.pk)
    return {text: item for texts, item in zip([RIGHT, WRONG, LOST], made, strict=True) for text in texts}


def test_accepting_on_the_page_stores_the_items_of_the_most_similar(question, items, assistant, client_of):
    client = client_of(assistant)
    page = client.get(url("suggestions", question))
    assert f"{WRONG[2]} −8 Fault 2" in text_of(page)
    boxes = html.fromstring(page.text).xpath("//input[@name='answers']/@value")
    client.post(url("suggestions", question), {"answers": boxes})
    stored = {text: answer_of(question, text).staff_scores.get().items for text in items}
    assert stored == {text: [item.pk] for text, item in items.items()}


def test_a_suggestion_follows_an_edit_at_once(question, items, assistant):
    answer, item = answer_of(question, WRONG[2]), items[WRONG[2]]
    change_item(assistant, item, points=Decimal(-5))
    with pytest.raises(Conflict):
        accept_suggestions(assistant, question, {answer.pk: Decimal(2)})
    with pytest.raises(Conflict):
        accept_suggestions(assistant, question, {answer.pk: Decimal(5)}, {answer.pk: [items[LOST[0]].pk]})

    api, ids = Caller(assistant), {"assignment_id": question.assignment.public_id, "question_id": question.pk}
    (listed,) = (each for each in api.do("list_suggestions", **ids) if each["answer"] == answer.pk)
    assert (listed["value"], listed["items"]) == (5, [item.pk])
    api.do("accept_suggestions", {"suggestions": [listed]}, **ids)
    change_item(assistant, item, points=Decimal(-6))
    assert value_of(answer) == 4
