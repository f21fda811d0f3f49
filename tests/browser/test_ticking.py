"""Choosing which of a mixed group's answers get one score."""

import pytest
from playwright.sync_api import expect

from peerassess.web.staff.groups import group as group_pages
from tests.browser.test_workspace import COUNT_SWAPS, press, send, ticked
from tests.factories import make_course, make_member
from tests.groups.classes import group_of, make_quiz, scores
from tests.groups.pages import url

TYPICAL, CLOSE = "Steel has a higher strength", "Because steel has a higher strength"
# In order of likeness.
OTHERS = ["Steel has a greater strength", "Steel is stronger", "It is shiny", "Dunno"]


@pytest.fixture
def question(transactional_db):
    return make_quiz(make_course(), [*reversed(OTHERS), CLOSE, *[TYPICAL] * 4], groups=1)


@pytest.fixture
def open_group(question, page_of):
    def opened(**options):
        page = page_of(make_member(question.assignment.course, "assistant"), **options)
        page.goto(url("group", question, group_of(question, TYPICAL).pk))
        page.evaluate(COUNT_SWAPS)
        return page

    return opened


def test_one_key_ticks_down_to_an_answer_and_unticks_those_below(open_group, question):
    page = open_group()
    assert ticked(page) == [TYPICAL, CLOSE]
    expect(page.get_by_role("button", name="Score 5 answers")).to_be_visible()

    press(page, "j", "j", "j", "j", "t")
    assert ticked(page) == [TYPICAL, CLOSE, *OTHERS[:3]]
    press(page, "k", "t")
    expect(page.get_by_role("button", name="Score 7 answers")).to_be_visible()
    press(page, "9")
    send(page, "Control+Enter")
    assert scores(question) == dict.fromkeys([TYPICAL, CLOSE, *OTHERS[:2]], 9)


def test_on_a_phone_it_reaches_back_over_the_earlier_pages(open_group, question, monkeypatch):
    monkeypatch.setattr(group_pages, "LINES_A_PAGE", 3)
    page = open_group(viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    page.get_by_role("link", name="Next").tap()
    line = page.locator(".line", has_text=OTHERS[1])
    line.get_by_role("button", name="Tick down to here").tap()
    page.locator("#score input[type=number]").fill("9")
    page.get_by_role("button", name="Score 7 answers").tap()
    expect(page.get_by_text("7 answers scored.")).to_be_visible()
    assert scores(question) == dict.fromkeys([TYPICAL, CLOSE, *OTHERS[:2]], 9)
