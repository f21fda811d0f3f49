import pytest

from tests.groups.classes import make_quiz


@pytest.fixture
def question(course):
    return make_quiz(course, texts=["One", "Two", "Three", "Four"], groups=None, points=3)


@pytest.fixture
def answers(question):
    return list(question.answers.order_by("pk"))
