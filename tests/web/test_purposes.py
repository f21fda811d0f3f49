from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from lxml import html

from tests.api.clients import Caller
from tests.forms import form_data
from tests.pages import text_of

# The mode, the minimum of words, the kinds of file, and the first criterion.
EXPECTED = {
    "short-answers": ("peers", 10, [], ["Correctness"]),
    "essay": ("feedback", 40, ["documents"], ["Thesis"]),
    "code": ("peers", 20, ["code"], ["Behaviour"]),
    "team-project": ("peers", 30, ["documents", "code", "media"], ["Aim"]),
    "exam": ("staff", 0, [], []),
}


@pytest.fixture
def create(course, instructor, client_of):
    def through_the_page(purpose, **typed):
        client = client_of(instructor)
        url = reverse("staff-assignments-new", args=[course.public_id], query={"purpose": purpose})
        page = client.get(url)
        ticked = {"accepts": html.fromstring(page.text).xpath("//input[@name='accepts'][@checked]/@value")}
        return client.post(url, form_data(page, "title") | {"title": "T"} | ticked | typed, follow=True)

    return through_the_page


@pytest.fixture
def create_by_api(course, instructor):
    dates = {
        name: (timezone.now() + timedelta(weeks=weeks)).isoformat()
        for weeks, name in enumerate(["opens_at", "submit_by", "review_by"])
    }
    caller = Caller(instructor)
    return lambda **more: caller.do(
        "create_assignment", {"title": "T", **dates, **more}, course_id=course.public_id
    )


@pytest.mark.parametrize("by_api", [False, True])
@pytest.mark.parametrize("purpose", EXPECTED)
def test_a_purpose_sets_mode_words_files_and_rubric(course, create, create_by_api, purpose, by_api):
    (create_by_api if by_api else create)(purpose=purpose)
    assignment = course.assignments.get(revises=None)
    question = assignment.questions.get()
    first = [each.title for each in question.criteria.all()[:1]]
    assert (assignment.mode, assignment.min_comment_words, question.accepts, first) == EXPECTED[purpose]
    assert question.prompt
    assert assignment.has_teammate_ratings == assignment.in_teams == (purpose == "team-project")
    assert course.assignments.count() == (2 if purpose == "essay" else 1)


def test_an_essay_comes_with_its_graded_revision(course, create):
    assert "“T (revision)” is a draft too" in text_of(create("essay", prompt="Is war ever just?"))
    draft, revision = course.assignments.all()
    assert (revision.revises, revision.opens_at, revision.published_at) == (draft, draft.review_by, None)
    assert revision.counts_helpfulness
    assert revision.questions.get().prompt == "Is war ever just?"


def test_what_the_instructor_chooses_prevails(course, create, create_by_api):
    create("code", mode="staff", starter="plain", accepts=[], accepts_was_proposed="true")
    question = course.assignments.get(mode="staff").questions.get()
    assert (question.accepts, question.criteria.count()) == ([], 0)
    made = create_by_api(purpose="team-project", in_teams=False, min_comment_words=5)
    assert (made["in_teams"], made["min_comment_words"]) == (False, 5)


def test_the_api_proposes_nothing_without_a_purpose(course, create_by_api):
    assert create_by_api()["min_comment_words"] == 0
    assert not course.assignments.get().questions.exists()


def test_an_unknown_purpose_is_the_usual_one(course, create):
    create("nonsense")
    assert course.assignments.get().min_comment_words == 10
