"""The Grades tab compares a large class's grades with those released, and the feedback of one page."""

import pytest
from django.urls import reverse

from peerassess.reviews.models import Score
from peerassess.web.staff.grades import listing
from tests.grades.classes import give_score, make_class, release
from tests.pages import text_of


@pytest.fixture
def group(course, instructor, monkeypatch):
    monkeypatch.setattr(listing, "MAX_LIVE_STUDENTS", 3)
    group = make_class(course)
    release(instructor, group.assignment)
    return group


@pytest.fixture
def read(group, instructor, client_of):
    return lambda route: text_of(client_of(instructor).get(reverse(route, args=[group.assignment.public_id])))


def test_a_changed_grade_is_counted(group, instructor, read):
    assert "Students see these grades" in read("staff-grades")
    give_score(instructor, group.answer(1), 2)
    page = read("staff-grades")
    assert "1 student has changes that are not released" in page
    assert (page.count("Changed since release"), "Check and release" in page) == (1, True)


def test_changed_feedback_is_marked_in_its_row_and_can_be_released(group, read):
    Score.objects.filter(answer=group.answer(1)).update(comment="Say why.")
    page = read("staff-grades")
    assert (page.count("Changed since release"), "Check for changed feedback" in page) == (1, True)
    assert "1 student will see a change" in read("staff-grades-release")
