"""“Repeat weekly”."""

from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from peerassess.assignments.rubrics import rubric_of
from peerassess.courses.lifecycle import set_archived
from peerassess.refusals import Refused
from peerassess.reviews.asked_comments import prompts_of, set_prompts
from peerassess.workflows.item_changes import add_item
from peerassess.workflows.repeating import repeat_weekly, weekly_title
from peerassess.workflows.revising import add_revision
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_submission
from tests.pages import text_of
from tests.reviews.pages import url

MADRID = ZoneInfo("Europe/Madrid")
DATES = ("opens_at", "submit_by", "late_until", "review_by", "auto_release_at")


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Week 9", "Week 11"),
        ("Quiz 03: sorting", "Quiz 05: sorting"),
        ("CS101 lab 1, 2027", "CS101 lab 3, 2027"),
        ("Section 2.5", "Section 2.5 (week 3)"),
        ("Essay (week 2)", "Essay (week 4)"),
        ("x" * 200, "x" * 191 + " (week 3)"),
    ],
)
def test_titles_count_on(title, expected):
    assert weekly_title(title, 2) == expected


@pytest.mark.parametrize("month", [3, 10])
def test_every_date_keeps_its_time_of_day_when_the_clocks_change(course, instructor, month):
    dates = {name: datetime(2030, month, 10 + day, 23, 59, tzinfo=MADRID) for day, name in enumerate(DATES)}
    last = repeat_weekly(instructor, make_assignment(course, **dates), 3)[-1]
    last.refresh_from_db()
    for name, original in dates.items():
        moved = getattr(last, name).astimezone(MADRID)
        assert ((moved.date() - original.date()).days, moved.time()) == (21, original.time())
        assert moved.utcoffset() != original.utcoffset()


def test_a_draft_has_the_rubric_items_and_prompts_but_no_work(course, instructor, student):
    original = make_assignment(course, "released", rubric=True, helpfulness_weight=30)
    question = original.questions.get()
    set_prompts(question, ["What is the strongest point?"])
    add_item(instructor, question, "Omits ductility", Decimal(-1))
    make_submission(original, student)
    (draft,) = repeat_weekly(instructor, original, 1)
    copy = draft.questions.get()
    assert (draft.published_at, draft.released_at, draft.submissions.count()) == (None, None, 0)
    assert (rubric_of(copy), prompts_of(copy)) == (rubric_of(question), ["What is the strongest point?"])
    assert list(copy.rubric_items.values_list("text", "points")) == [("Omits ductility", -1)]
    assert draft.helpfulness_weight == 30


@pytest.mark.parametrize("start", [0, 2])
def test_each_week_gets_revisions_of_its_own(course, instructor, start):
    rounds = [make_assignment(course, title="Essay", mode="feedback")]
    for _ in range(2):
        rounds.append(add_revision(instructor, rounds[-1], same_reviewers=True))
    first, second, third = repeat_weekly(instructor, rounds[start], 2)[3:]
    assert [each.title for each in (first, second, third)] == [
        "Essay (week 3)",
        "Essay (week 3) (revision)",
        "Essay (week 3) (revision 2)",
    ]
    assert (first.revises, second.revises, third.revises, third.same_reviewers) == (None, first, second, True)
    assert third.questions.get().revises == second.questions.get()


def test_sending_it_again_makes_only_the_weeks_that_are_missing(course, instructor, client_of):
    original, staff = make_assignment(course, title="Week 1"), client_of(instructor)
    add_revision(instructor, original)

    def repeat(weeks):
        return staff.post(url("staff-setup-repeat", original), {"weeks": weeks}, follow=True)

    assert "Made 4 drafts" in repeat(2).text
    assert "none was made" in text_of(repeat(2))
    assert "2 weeks were left out" in repeat(3).text
    assert "less than or equal to 30" in text_of(repeat(31))
    firsts = course.assignments.filter(revises=None)
    assert [each.title for each in firsts] == ["Week 1", "Week 2", "Week 3", "Week 4"]


def test_an_archived_course_gets_none(course, instructor):
    original = make_assignment(course)
    set_archived(instructor, True)
    with pytest.raises(Refused, match="archived"):
        repeat_weekly(instructor, original, 1)


def test_through_the_api(course, instructor, assistant):
    at = {"assignment_id": make_assignment(course, title="Lab 1").public_id}
    assert Caller(assistant).send("repeat_weekly", {"weeks": 2}, **at).status_code == 404
    caller = Caller(instructor)
    drafts = caller.do("repeat_weekly", {"weeks": 2}, **at)["drafts"]
    assert [(each["title"], each["published_at"]) for each in drafts] == [("Lab 2", None), ("Lab 3", None)]
    assert error_of(caller.send("repeat_weekly", {"weeks": 2}, **at)) == (409, "conflict")
