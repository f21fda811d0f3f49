"""Rubrics from one's own courses."""

from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.models import Question
from peerassess.assignments.rubrics import rubric_of
from peerassess.courses.lifecycle import set_archived
from peerassess.refusals import Refused
from peerassess.workflows.item_changes import add_item
from peerassess.workflows.reusing_rubrics import reuse_rubric
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_course, make_member
from tests.forms import form_data
from tests.reviews.pages import url


def question_in(course, title="Informed search", rubric=True):
    return make_assignment(course, title=title, rubric=rubric).questions.get()


def items_of(question):
    return [each.text for each in question.rubric_items.live()]


@pytest.fixture
def source(instructor):
    """In last year's course, which is archived."""
    then = make_member(make_course(name="Materials"), "instructor", user=instructor.user)
    question = question_in(then.course, "Steel")
    add_item(then, question, "Omits ductility", Decimal(-1))
    set_archived(then, True)
    return Question.objects.get(pk=question.pk)


@pytest.fixture
def target(course):
    return question_in(course, rubric=False)


def edit(staff, question):
    address = reverse("staff-setup-question", args=[question.assignment.public_id, question.pk])
    return address, form_data(staff.get(address), "prompt")


def test_the_editor_finds_it_and_saves_a_copy_with_its_items(instructor, source, target, client_of):
    staff = client_of(instructor)
    search = url("staff-setup-question-rubrics", target.assignment)
    assert "Steel" in staff.get(search, {"q": "materials clarity"}).text
    assert "No rubric was found" in staff.get(search, {"q": "poetry"}).text
    address, fields = edit(staff, target)
    filled = staff.post(address, fields | {"edit": f"reuse {source.pk}"})
    assert not rubric_of(target)
    assert staff.post(address, form_data(filled, "prompt")).status_code == 302
    assert (rubric_of(target), items_of(target)) == (rubric_of(source), ["Omits ductility"])
    target.criteria.update(title="Changed")
    assert [each.title for each in rubric_of(source)] == ["Correctness", "Clarity"]


@pytest.mark.parametrize(
    "membership",
    [None, {"role": "student"}, {"role": "assistant"}, {"role": "instructor", "status": "dropped"}],
)
def test_nothing_comes_from_a_course_that_one_does_not_teach(instructor, target, client_of, membership):
    foreign = question_in(make_course(), "Secret exam")
    foreign.criteria.update(title="Secret criterion")
    if membership:
        make_member(foreign.assignment.course, user=instructor.user, **membership)
    staff, caller = client_of(instructor), Caller(instructor)
    assert "Secret" not in staff.get(url("staff-setup-question-rubrics", target.assignment)).text
    address, fields = edit(staff, target)
    for chosen in ({"edit": f"reuse {foreign.pk}"}, {"reused": foreign.pk}):
        assert "Secret" not in staff.post(address, fields | chosen, follow=True).text
    assert caller.do("list_reusable_rubrics", course_id=instructor.course.public_id) == []
    at = {"assignment_id": target.assignment.public_id, "question_id": target.pk}
    assert error_of(caller.send("reuse_rubric", {"question": foreign.pk}, **at)) == (400, "refused")
    assert not rubric_of(target)


def test_a_question_keeps_items_of_its_own(instructor, source, target):
    add_item(instructor, target, "No units", Decimal(-2))
    reuse_rubric(instructor, target, source)
    assert (rubric_of(target), items_of(target)) == (rubric_of(source), ["No units"])


def test_a_rubric_that_is_in_use_is_not_replaced(instructor, source, target):
    Question.objects.filter(pk=target.pk).update(frozen_at=timezone.now())
    with pytest.raises(Refused, match="in use"):
        reuse_rubric(instructor, target, source)
    assert items_of(target) == []


def test_through_the_api_also_twice(instructor, source, target):
    caller = Caller(instructor)
    (listed,) = caller.do("list_reusable_rubrics", course_id=instructor.course.public_id)
    assert (listed["question"], listed["items"]) == (source.pk, ["Omits ductility"])
    at = {"assignment_id": target.assignment.public_id, "question_id": target.pk}
    for _ in range(2):
        changed = caller.do("reuse_rubric", {"question": source.pk}, **at)
        assert [each["title"] for each in changed["rubric"]] == ["Correctness", "Clarity"]
        assert items_of(target) == ["Omits ductility"]
