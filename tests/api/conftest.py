import pytest
from django.core.cache import caches

from tests.api.world import World


@pytest.fixture(autouse=True)
def _unthrottled():
    caches["process"].clear()


@pytest.fixture
def world(db, settings):
    settings.SENDS_MAIL = True  # Reminders are refused without it.
    return World()
