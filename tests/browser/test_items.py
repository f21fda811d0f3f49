"""A rubric that grows while grading, by keyboard wherever there is a key."""

from collections import Counter
from decimal import Decimal

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from peerassess.grades.appeals import raise_appeal
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.models import StaffScore
from peerassess.workflows.item_changes import add_item, change_item, delete_item
from tests.browser.test_accessibility import faults_of
from tests.browser.test_workspace import COUNT_SWAPS, press, send
from tests.factories import make_course, make_member, make_submission
from tests.grades.classes import release
from tests.groups.classes import make_quiz, regroup
from tests.groups.pages import url
from tests.items.classes import make_items, tick, value_of

RIGHT = "Steel is stronger and more ductile, so it bends before it fails"
PARTLY = "Because of its much higher yield strength under tension"
WRONG = "Cast iron rusts quickly outdoors and costs money"
ENDINGS = [
    f"{a}{b}" for a in ("", " here", " too", " overall", " mostly") for b in ("", ", I think", ", no?", "!")
]
# What a marker types on first meeting each kind of answer.
LINES = {RIGHT: "0 complete", PARTLY: "-1 omits ductility", WRONG: "-3 beside the point"}


@pytest.fixture
def instructor(transactional_db):
    return make_member(make_course(), "instructor")


def kind_of(text):
    return next(kind for kind in LINES if text.strip().startswith(kind))


def make_item(page, line):
    """The sign leads to the box, as does F."""
    page.keyboard.type(line if line[0] in "-+" else f"f{line}")
    press(page, "Enter")
    expect(page.get_by_role("checkbox", name=line.split(maxsplit=1)[1])).to_be_focused()


def expect_score(page, text):
    expect(page.locator(".live-score")).to_have_text(f"{text} points")


def tick_all(page):
    while page.locator(".line [name=answers][type=checkbox]:not(:checked)").count():
        press(page, "a")


def answer_page(answer, route="staff-answer"):
    return reverse(route, args=[answer.question.assignment.public_id, answer.pk])


def test_300_answers_are_graded_with_items_and_an_edit_reaches_the_released_grades(instructor, page_of):
    texts = [kind + ending for kind in LINES for ending in ENDINGS] * 5
    texts.remove(PARTLY)
    question = make_quiz(instructor.course, texts, groups=None, points=3)
    assignment, student = question.assignment, make_member(instructor.course)
    make_submission(assignment, student, text=PARTLY)
    regroup(question)
    page = page_of(instructor)
    page.goto(url("question", question))
    page.evaluate(COUNT_SWAPS)

    keys = {}
    send(page, "n")
    for _ in range(9):
        kind = kind_of(page.locator(".single .prose").inner_text())
        if kind in keys:
            press(page, keys[kind])
        else:
            make_item(page, LINES[kind])
            keys[kind] = str(len(keys) + 1)
        expect_score(page, {RIGHT: "3 of 3", PARTLY: "2 of 3", WRONG: "0 of 3"}[kind])
        send(page, "Control+Enter")

    do_job_now("suggestions", question.pk)
    send(page, "s")
    expect(page.locator(".line-items")).to_have_count(25)
    tick_all(page)
    send(page, "Control+Enter")

    for group in question.groups.filter(placements__answer__staff_scores=None).distinct():
        page.goto(url("group", question, group.pk))
        page.evaluate(COUNT_SWAPS)
        tick_all(page)
        press(page, keys[kind_of(page.locator(".line .said").first.inner_text())])
        send(page, "Control+Enter")
    assert set(StaffScore.objects.values_list("origin", flat=True)) == {"hand", "suggestion", "group"}
    assert Counter(StaffScore.objects.values_list("value", flat=True)) == {
        10: 100,
        Decimal("6.67"): 100,
        0: 100,
    }

    def release_and_count():
        page.goto(reverse("staff-grades-release", args=[assignment.public_id]))
        with page.expect_navigation():
            page.get_by_role("button", name="Release").first.click()
        for each in assignment.releases.all():
            do_job_now("release", each.pk)
        return Counter(assignment.released_grades.current().values_list("points", flat=True))

    assert release_and_count() == {3: 100, 2: 100, 0: 100}

    page.goto(url("group", question, question.answers.filter(text=PARTLY).first().group_placement.group_id))
    expect(page.locator(".line .score-chip").first).to_have_text("2")
    page.get_by_role("link", name="Edit omits ductility").click()
    editor = page.get_by_role("dialog", name="Change this item")
    expect(editor).to_contain_text("100 scores use this item")
    editor.get_by_label("Points").fill("-0.5")
    editor.get_by_label("Text").fill("says nothing of ductility")
    editor.get_by_role("button", name="Change 100 scores").click()
    expect(page.locator(".items-news")).to_contain_text("100 scores changed.")
    expect(page.locator(".line .score-chip").first).to_have_text("2.5")

    theirs = page_of(student)
    theirs.goto(reverse("result", args=[assignment.public_id]))
    expect(theirs.locator(".item-tally tr")).to_have_text(
        ["Full marks 3", "omits ductility −1", "Points 2 of 3"]
    )
    assert release_and_count() == {3: 100, Decimal("2.5"): 100, 0: 100}
    theirs.reload()
    expect(theirs.locator(".item-tally")).to_contain_text("says nothing of ductility −0.5 Points 2.5 of 3")


def test_many_items_are_ticked_by_key_while_a_colleague_changes_them(instructor, page_of):
    question = make_quiz(instructor.course, ["One"], groups=None, points=30)
    items, answer = make_items(instructor, question, *[-0.5] * 40), question.answers.get()
    colleague, page = make_member(instructor.course, "assistant"), page_of(instructor)
    page.goto(answer_page(answer, "staff-queue-answer"))
    page.locator(".viewer-side").evaluate("side => side.scrollIntoView()")
    expect(page.get_by_role("button", name="Save and go on")).to_be_in_viewport()
    press(page, "0")
    expect_score(page, "30 of 30")
    press(page, "2", "3", "Shift+A", "Shift+Z", "3")
    page.keyboard.type("ffault 40\n")
    expect_score(page, "28 of 30")
    page.get_by_label("Comment", exact=True).fill("Typed before.")
    page.get_by_role("checkbox", name="Fault 40").focus()
    make_item(page, "-8 no units")
    expect_score(page, "20 of 30")

    delete_item(colleague, items[1])
    change_item(colleague, items[9], points=Decimal(-1))
    add_item(colleague, question, "From a colleague", Decimal(-2))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#toast")).to_contain_text("Fault 2")
    expect(page.get_by_role("checkbox", name="no units")).to_be_focused()
    press(page, "2")
    expect_score(page, "18 of 30")

    page.keyboard.type("-1 half typed")
    page.get_by_role("button", name="Save and go on").click()
    assert not StaffScore.objects.exists()
    press(page, "Escape")
    with page.expect_navigation():
        press(page, "Control+Enter")
    assert (value_of(answer), StaffScore.objects.get().comment) == (6, "Typed before.")


def test_items_follow_the_levels_and_an_edit_is_undone_in_place(instructor, page_of):
    question = make_quiz(instructor.course, ["One", "Two"], groups=None, rubric=True, points=4)
    scored, answer = question.answers.order_by("pk")
    (item,) = make_items(instructor, question, -1)
    tick(instructor, scored, item, levels=[each.levels.last().pk for each in question.criteria.all()])
    page = page_of(instructor)
    page.goto(url("answer", question, answer.pk))
    page.evaluate(COUNT_SWAPS)
    press(page, "2")
    expect_score(page, "– of 4")
    press(page, "1", "1")
    expect_score(page, "2 of 4")

    page.get_by_role("link", name="Edit Fault 1").click()
    expect(page.get_by_label("Points", exact=True)).to_be_focused()
    page.evaluate(Axe().axe_script)
    assert list(faults_of(page)) == []
    page.keyboard.type("-2")
    send(page, "Enter")
    expect_score(page, "1 of 4")
    assert value_of(scored) == 5
    page.get_by_role("button", name="Undo this change").focus()
    send(page, "Enter")
    expect_score(page, "2 of 4")
    send(page, "Control+Enter")
    assert (value_of(scored), value_of(answer)) == (7.5, 5)


def test_an_item_is_made_while_an_appeal_is_decided(instructor, page_of):
    question = make_quiz(instructor.course, [], groups=None, points=3)
    assignment, student = question.assignment, make_member(instructor.course)
    answer = make_submission(assignment, student).answers.get()
    tick(instructor, answer, *make_items(instructor, question, -2))
    release(instructor, assignment)
    assignment.refresh_from_db()
    appeal = raise_appeal(student, assignment, question.pk, "See line two.")
    page = page_of(instructor)
    page.goto(reverse("staff-queue-appeal", args=[assignment.public_id, appeal.pk]))
    make_item(page, "-0.5 hard to find")
    page.get_by_label("Reply to the student").fill("It is there.")
    with page.expect_navigation():
        page.get_by_role("button", name="Change the grade").click()
    assert assignment.released_grades.current().get().points == Decimal("2.5")
