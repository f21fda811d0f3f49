import pytest

from tests.groups.classes import make_quiz


@pytest.fixture
def question(course):
    return make_quiz(course)
