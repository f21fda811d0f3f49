import gc

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from hypothesis import settings

from tests.clustering.classes import needs_neural
from tests.factories import make_course, make_member, make_user
from tests.jobs.helpers import work_off

pytest_plugins = ["tests.mail_server", "tests.services.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SERVERS = {"browser", "live_server", "postgres", "redis_server", "one_machine", "either_site"}
SERVERS |= {"lms", "provider", "smtp"}
# Each tries every route, or hundreds of random cases.
LONG_SEARCHES = (
    "tests/api/test_every_operation.py",
    "tests/api/test_schema.py",
    "tests/reviews/test_random_classes.py",
    "tests/scenarios/test_anonymity.py",
    "tests/tour/",
)
# Beside the races, which need real transactions: what walks every page, or leans on one database's SQL.
DEPENDS_ON_THE_DATABASE = (
    "tests/api/test_every_operation.py",
    "tests/backups/",
    "tests/grades/test_queue.py",
    "tests/runs/",
    "tests/scenarios/",
    "tests/stored/",
    "tests/tour/",
    "tests/privacy/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures, django_db = set(item.fixturenames), item.get_closest_marker("django_db")
        if (
            SERVERS & fixtures
            or needs_neural.mark in item.iter_markers()
            or item.nodeid.startswith(LONG_SEARCHES)
        ):
            item.add_marker("slow")
        races = "transactional_db" in fixtures or (django_db and django_db.kwargs.get("transaction"))
        uses_database = races or django_db or "db" in fixtures
        if "browser" not in fixtures and (
            races or (uses_database and item.nodeid.startswith(DEPENDS_ON_THE_DATABASE))
        ):
            item.add_marker("both_databases")
        if item.get_closest_marker("postgresql") and connection.vendor != "postgresql":
            item.add_marker(pytest.mark.skip("needs PostgreSQL; TEST_DATABASE_URL names a server"))


def pytest_collection_finish():
    """The collector would otherwise spend a fifth of the time looking through what was imported."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def db(db):
    """Django empties only the models' tables after a test that commits, and the cache's is not among them."""
    cache.clear()


@pytest.fixture
def course(db):
    return make_course()


@pytest.fixture
def instructor(course):
    return make_member(course, "instructor")


@pytest.fixture
def assistant(course):
    return make_member(course, "assistant")


@pytest.fixture
def student(course):
    return make_member(course)


@pytest.fixture
def admin(db):
    return make_user(is_admin=True, can_teach=True)


@pytest.fixture
def deliver(db, settings, mailoutbox):
    """Gives the site a mail server. Call it to empty the outbox and get the messages that went out."""
    settings.SENDS_MAIL = True

    def delivered():
        mailoutbox.clear()
        work_off("mail")
        return list(mailoutbox)

    return delivered


@pytest.fixture
def client_of(db):
    """A test client that is signed in as the given member or user."""

    def signed_in(person):
        client = Client()
        client.force_login(getattr(person, "user", person))
        return client

    return signed_in
