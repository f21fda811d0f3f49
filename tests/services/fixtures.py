"""Real processes for any test. A site is not started until the test calls its `serve`.

Do not ask for `db` as well: while a site's fixture lasts, factories and domain functions act on that site.
"""

from contextlib import closing

import pytest

from peerassess.assignments.models import Assignment
from peerassess.runs.models import Run
from tests.services.campus import Campus
from tests.services.servers import Postgres, Redis
from tests.services.site import Site


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def redis_server(tmp_path):
    server = Redis(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def one_machine(tmp_path, django_db_blocker):
    """SQLite as database and as broker."""
    with closing(Site(tmp_path)) as site, django_db_blocker.unblock(), site.shared():
        yield site


@pytest.fixture
def university(tmp_path, django_db_blocker, postgres, redis_server):
    """PostgreSQL and Redis."""
    site = Site(tmp_path, postgres.new_database(), redis_server.url)
    with closing(site), django_db_blocker.unblock(), site.shared():
        yield site


@pytest.fixture(scope="module")
def _campus(tmp_path_factory, django_db_blocker, postgres):
    folder = tmp_path_factory.mktemp("campus")
    campus = Campus(folder, postgres, Redis(folder))
    with closing(campus), django_db_blocker.unblock(), campus.shared():
        yield campus


@pytest.fixture
def campus(_campus):
    """A university that is already running. A module's tests share it, and what one stopped is restarted."""
    _campus.restore()
    yield _campus
    Assignment.objects.update(published_at=None)
    Run.objects.active().update(state=Run.State.CANCELLED)


@pytest.fixture(params=["one_machine", "university"])
def either_site(request):
    return request.getfixturevalue(request.param)
