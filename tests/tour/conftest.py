import pytest
from django.db import transaction

from tests.tour.course import FullCourse


@pytest.fixture(scope="module")
def full_course(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield FullCourse()
        transaction.set_rollback(True)


@pytest.fixture
def full(full_course, db):
    """Made once for a module. What a test changes in the database is undone."""
    return full_course
