"""What staff decided in the workspace lasts."""

import pytest
from lxml import html

from peerassess.assignments.marks import plain_mark
from peerassess.groups.arranging import merge_groups, move_answers, rename_group
from peerassess.groups.scoring import score_together
from peerassess.web.staff.groups import group as group_views
from tests.groups.classes import (
    LOST,
    RIGHT,
    WRONG,
    add_answer,
    arrangement,
    group_of,
    grouped,
    ids_of,
    make_quiz,
    regroup,
    scores,
)
from tests.groups.pages import url


@pytest.fixture
def question(course):
    return make_quiz(course)


@pytest.fixture
def press(client_of, assistant, question):
    """Undo or Redo, on a page that is opened for it."""
    client = client_of(assistant)

    def pressed(button):
        step = (
            html.fromstring(client.get(url("question", question)).text).get_element_by_id(button).get("value")
        )
        return client.post(url(button, question), {"step": step}, follow=True)

    return pressed


def test_answers_left_out_of_a_score_come_back_unticked(question, assistant, client_of, monkeypatch):
    monkeypatch.setattr(group_views, "LINES_A_PAGE", 3)
    group = group_of(question, RIGHT[0])

    def opened():
        page = html.fromstring(client_of(assistant).get(url("group", question, group.pk)).text)
        boxes = "//*[@id='lines']//input[@name='answers']"
        fields = (f"{boxes}[@checked]", boxes, "//input[@name='shown']")
        return [page.xpath(f"{each}/@value") for each in fields]

    (odd, *rest), _listed, shown = opened()
    given = {"group": group.pk, "answers": rest, "shown": shown, f"q{question.pk}-value": "10"}
    client_of(assistant).post(url("score", question), given)

    ticked, listed, _shown = opened()
    assert odd in listed
    assert len(ticked) == 2
    assert odd not in ticked


def test_a_merge_is_undone_after_regrouping_and_older_scores_stay(question, assistant, press):
    score_together(assistant, question, ids_of(question, LOST), plain_mark(0))
    merge_groups(assistant, group_of(question, WRONG[0]), group_of(question, RIGHT[0]))
    regroup(question)

    press("undo")
    assert arrangement(question) == grouped(RIGHT, WRONG, LOST)
    assert scores(question) == dict.fromkeys(LOST, 0)
    regroup(question)
    press("redo")
    assert arrangement(question) == grouped(RIGHT + WRONG, LOST)


def test_every_step_is_undone_and_redone_in_order(question, assistant, press):
    late, right = add_answer(question, "The tilt"), ids_of(question, RIGHT)

    def state():
        return scores(question), arrangement(question), group_of(question, RIGHT[0]).name

    states = [state()]
    for step in (
        lambda: score_together(assistant, question, right, plain_mark(9)),
        lambda: score_together(assistant, question, [], plain_mark(10), replacing=right[:2]),
        lambda: move_answers(assistant, [late.pk], group_of(question, RIGHT[0])),
        lambda: rename_group(assistant, group_of(question, RIGHT[0]), "Tilt"),
    ):
        step()
        states.append(state())

    for button, expected in [
        *(("undo", each) for each in states[-2::-1]),
        *(("redo", each) for each in states[1:]),
    ]:
        press(button)
        assert state() == expected


def test_redoing_leaves_what_a_colleague_scored_since(question, assistant, instructor, press, client_of):
    right = ids_of(question, RIGHT)
    step = score_together(assistant, question, right, plain_mark(9)).step
    press("undo")
    score_together(instructor, question, right[:1], plain_mark(3))

    assert "1 answer has been changed since" in press("redo").text
    assert sorted(scores(question).values()) == [3, 9, 9, 9, 9, 9]
    assert client_of(assistant).post(url("redo", question), {"step": step.pk}).status_code == 409


def test_a_new_step_ends_redoing(question, assistant, press, client_of):
    step = score_together(assistant, question, ids_of(question, RIGHT), plain_mark(9)).step
    press("undo")
    score_together(assistant, question, ids_of(question, LOST), plain_mark(0))
    assert client_of(assistant).post(url("redo", question), {"step": step.pk}).status_code == 409
