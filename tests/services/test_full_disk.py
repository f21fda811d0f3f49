"""A full disk is named: to whoever could not save, in the health check, and in the log."""

import json
import os
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.error import HTTPError

import pytest
import requests
from django.db import connection
from django.urls import reverse

from peerassess.accounts.tokens import issue_token
from peerassess.submissions.models import Draft
from tests.factories import make_course, make_member
from tests.services.posting import TOKEN
from tests.services.servers import own_mounts
from tests.submissions.files import photo
from tests.submissions.pages import taking_files


class Writer:
    def __init__(self, site):
        self.site, self.assignment = site, taking_files(make_course())
        self.question, user = self.assignment.questions.get().pk, make_member(self.assignment.course).user
        self.cookies = {"sessionid": site.cookie_of(user)["value"], "csrftoken": TOKEN}
        self.token = issue_token(user, "tests")

    def post(self, path, headers=(), **body):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"X-CSRFToken": TOKEN} | dict(headers)
            return session.post(
                self.site.url + path, headers=headers, cookies=self.cookies, timeout=120, **body
            )

    def hand_in(self):
        form = {f"answer-{self.question}": "Long. " * 5000, "revision": 0, "action": "hand-in-anyway"}
        return self.post(
            reverse("work", args=[self.assignment.public_id]), {"Accept": "text/html"}, data=form
        )

    def hand_in_by_api(self):
        path = f"/api/v1/assignments/{self.assignment.public_id}/my/submission/"
        answers = [{"question": self.question, "text": "Long. " * 5000}]
        return self.post(path, {"Authorization": f"Bearer {self.token}"}, json={"answers": answers})

    def upload(self, size):
        path = reverse("work-upload", args=[self.assignment.public_id, self.question])
        return self.post(path, files={"file": ("proof.jpg", photo() + Random(0).randbytes(size))})


def assert_named(site, answers, disk):
    for answer in answers:
        assert (answer.status_code, "disk is full" in answer.text) == (HTTPStatus.INSUFFICIENT_STORAGE, True)
    with pytest.raises(HTTPError) as failure:
        site.get("/healthz")
    assert (failure.value.status, failure.value.read()) == (HTTPStatus.SERVICE_UNAVAILABLE, b"disk full\n")
    lines = [json.loads(line) for line in site.servings[0].output.splitlines() if line.startswith("{")]
    assert [line["cause"] for line in lines if "error" in line] == [f"No room is left on {disk}"] * len(
        answers
    )
    assert f"No room is left on {disk}" in [line["message"] for line in lines]


@pytest.fixture
def short_path():
    """Python puts a socket in the temporary folder, and pytest's paths can be too long for one."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


def test_a_small_disk_fills_up_and_is_emptied_again(short_path, one_machine):
    site, data = one_machine, short_path
    site.migrate()
    writer = Writer(site)
    connection.close()
    script = 'mount -t tmpfs -o size=30m small "$1" && cp "$0" "$1" && shift && exec "$@"'
    site.launcher = [*own_mounts(), "sh", "-c", script, site.folder / "peerassess.sqlite3", data]
    site.environment |= {"PEERASSESS_DATA": str(data), "TMPDIR": str(data)}
    serving = site.serve("--only", "web")

    filler = Path(f"/proc/{serving.process.pid}/root{data}/filler")
    assert (size := os.statvfs(filler.parent)).f_blocks * size.f_frsize == 30 * 2**20
    with suppress(OSError):
        filler.write_bytes(bytes(30 * 2**20))
    answers = [writer.hand_in(), writer.hand_in_by_api(), writer.upload(100), writer.upload(3 * 2**20)]
    assert_named(site, answers, f"the disk of the data folder, {data}")
    assert answers[1].json()["code"] == "server_error"

    filler.unlink()
    assert site.get("/healthz") == "ok\n"
    assert writer.hand_in_by_api().ok


def test_a_full_disk_that_only_postgresql_knows_of(university):
    university.serve("--only", "web")
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
            f"CREATE TRIGGER no_room BEFORE INSERT ON {Draft._meta.db_table} EXECUTE FUNCTION fail()"
        )
    assert_named(university, [Writer(university).hand_in()], "the disk of PostgreSQL")
