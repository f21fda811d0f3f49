import pytest

from tests.grades.teammates.project import Project


@pytest.fixture
def project(instructor):
    return Project(instructor)
