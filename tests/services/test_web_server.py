"""Nobody waits for another's slow, heavy or stuck request."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode

import pytest
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.sessions.models import Session
from django.db import connection

from peerassess.accounts.models import User
from peerassess.cli.web_server.receiving import MAX_REQUEST_BYTES
from peerassess.cli.web_server.request_threads import MOST_THREADS, ThreadCounts
from peerassess.courses.models import Membership
from tests.factories import make_user
from tests.services.campus import Campus
from tests.services.posting import TOKEN
from tests.services.servers import wait_for
from tests.services.site import Site

MORE_THAN_THREADS = MOST_THREADS + 2
TIMEOUT = 8


@pytest.fixture(scope="module", params=["waitress on SQLite", "gunicorn on PostgreSQL"])
def site(request, tmp_path_factory, django_db_blocker):
    server, database = request.param.split(" on ")
    database_url = request.getfixturevalue("postgres").new_database() if database == "PostgreSQL" else ""
    site = Site(tmp_path_factory.mktemp("web"), database_url)
    site.use_server(server)
    site.environment["REQUEST_TIMEOUT"] = str(TIMEOUT)
    with closing(site), django_db_blocker.unblock():
        site.serve("--only", "web", "--processes", "1")
        yield site


def sent(site, method, path, body=None, **headers):
    """A connection on which this request is waiting for its answer."""
    server = HTTPConnection("127.0.0.1", site.port, timeout=240)
    server.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    return server


def answer(server):
    with closing(server):
        response = server.getresponse()
        return response.status, response.read().decode()


def test_slow_clients_hold_up_no_page(site):
    beginnings = [
        b"",
        b"GET / HTTP/1.1\r\nHost: local",
        b"POST /echo/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\nhalf",
        b"GET /large/ HTTP/1.1\r\nHost: localhost\r\n\r\n",  # Whose answer nobody reads.
    ]
    with ExitStack() as clients:
        for beginning in beginnings * MORE_THAN_THREADS:
            clients.enter_context(socket.create_connection(("127.0.0.1", site.port))).sendall(beginning)
        assert [site.get("/healthz") for _ in range(5)] == ["ok\n"] * 5
    assert "ERROR" not in site.servings[0].output


def test_a_body_may_come_in_chunks_but_not_be_too_large(site):
    assert answer(sent(site, "POST", "/echo/", iter([b"in ", b"chunks"]))) == (HTTPStatus.OK, "in chunks")
    too_large = sent(site, "POST", "/echo/", Content_Length=MAX_REQUEST_BYTES + 1)
    assert answer(too_large)[0] == HTTPStatus.REQUEST_ENTITY_TOO_LARGE


def test_a_browser_may_bring_many_cookies(site):
    cookies = "; ".join(f"portal{number}={'x' * 4000}" for number in range(8))
    assert answer(sent(site, "GET", "/healthz", Cookie=cookies)) == (HTTPStatus.OK, "ok\n")


def test_an_endless_query_is_cancelled_and_its_process_goes_on(site):
    process = site.get("/process/")
    with pytest.raises(HTTPError) as failure:
        site.get("/endless-query/s3cret/")
    assert failure.value.status == HTTPStatus.SERVICE_UNAVAILABLE
    assert "took too long" in failure.value.read().decode()
    assert (site.get("/healthz"), site.get("/process/")) == ("ok\n", process)
    log = site.servings[0].output
    [line] = [json.loads(line) for line in log.splitlines() if f"stopped after {TIMEOUT} seconds" in line]
    assert line["route"] == "endless-query/<key>/"
    assert "s3cret" not in log


def test_stuck_requests_time_out_and_their_process_is_replaced(site):
    process = site.get("/process/")
    stuck = [sent(site, "GET", "/stuck/", Accept="text/html") for _ in range(ThreadCounts.among(1).pages)]
    behind_them = sent(site, "GET", "/healthz")
    for status, page in map(answer, stuck):
        assert (status, "took too long" in page, "<h1>" in page) == (
            HTTPStatus.SERVICE_UNAVAILABLE,
            True,
            True,
        )
    assert answer(behind_them) == (HTTPStatus.OK, "ok\n")
    wait_for(lambda: site.get("/process/") != process, ignoring=[URLError, ConnectionError])


def test_sign_ins_hold_up_no_page_and_renew_an_old_hash(university):
    university.serve("--only", "web", "--processes", "1")
    old_hash = PBKDF2PasswordHasher().encode("correct horse", "salt" * 6, iterations=1000)
    users = [make_user() for _ in range(MORE_THAN_THREADS)]
    User.objects.update(password=old_hash)
    cookie = "{name}={value}".format(**university.cookie_of(make_user()))

    def sign_in(user, password="correct horse"):
        form = urlencode({"login": user.username, "password": password, "csrfmiddlewaretoken": TOKEN})
        kind = "application/x-www-form-urlencoded"
        return sent(
            university, "POST", settings.LOGIN_URL, form, Cookie=f"csrftoken={TOKEN}", Content_Type=kind
        )

    with Campus.stalled_at(university, Session) as until_reached:
        under_way = [sign_in(user) for user in users]
        until_reached()
        assert [answer(sent(university, "GET", "/", Cookie=cookie))[0] for _ in range(5)] == [
            HTTPStatus.OK
        ] * 5
    assert {answer(each)[0] for each in under_way} == {HTTPStatus.FOUND}

    users[0].refresh_from_db()
    assert users[0].password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    assert answer(sign_in(users[0]))[0] == HTTPStatus.FOUND
    assert answer(sign_in(users[0], "wrong horse"))[0] == HTTPStatus.OK


def test_sixteen_processes_and_the_workers_stay_within_the_default_limit_of_postgresql(university):
    serving = university.serve("--processes", "16")
    for role in ("runs", "chores", "scheduler"):
        serving.process_for(role)
    cookie = "{name}={value}".format(**university.cookie_of(make_user()))

    def count(condition):
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND {condition}"
            )
            return cursor.fetchone()[0]

    def fills_every_thread():
        burst.extend(sent(university, "GET", "/", Cookie=cookie) for _ in range(4))
        return count("wait_event_type = 'Lock'") >= 16 * ThreadCounts.among(16).pages

    burst = []
    with Campus.stalled_at(university, Membership, "ACCESS EXCLUSIVE"):
        wait_for(lambda: fills_every_thread() and len(burst) >= 200)
        assert count("true") < 16 * sum(ThreadCounts.among(16))
    with ThreadPoolExecutor(4) as readers:
        assert {status for status, _page in readers.map(answer, burst)} == {HTTPStatus.OK}
    assert "ERROR" not in serving.output


@pytest.mark.parametrize("processes", [1, 2, 8, 9, 16, 21])
def test_web_processes_leave_a_third_of_the_connections_to_the_workers(processes):
    threads = ThreadCounts.among(processes)
    assert min(threads) >= 1
    assert processes * sum(threads) <= 66
