"""One student's home page while many others sign in or upload, against the same page on the idle site."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlencode
from uuid import uuid4

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.load.course import PASSWORD, Course
from benchmarks.load.crowd import plan_for
from benchmarks.load.files import phone_photo, report
from peerassess.submissions.models import Attachment
from tests.services.posting import TOKEN, FormInTransit
from tests.services.site import Site

SIGN_INS, UPLOADS = 100, 20
IDLE_VISITS = 60
PAUSE = 0.05  # In seconds, between two visits.
MOST_AT_MEDIAN, MOST_AT_WORST = 5, 100


def compare(site: Site, course: Course) -> list[str]:
    """Prints the ratios, and returns the targets that were missed."""
    visitor, *others = course.sessions.values()
    address, files = plan_for(course)["upload"], [("page.jpg", phone_photo()), ("report.pdf", report())]
    bursts = {
        f"{SIGN_INS} sign in": [partial(_sign_in, site, f"student{number}") for number in range(SIGN_INS)],
        f"{UPLOADS} upload": [
            partial(_upload, site, address, others[number], *files[number % 2]) for number in range(UPLOADS)
        ],
    }
    for _warming_up in range(10):
        _sign_in(site, "student0")
    idle = median(_visit(site, visitor) for _ in range(IDLE_VISITS))
    print(f"  idle: {idle * 1000:.0f} ms")
    faults = []
    for name, burst in bursts.items():
        start = time.perf_counter()
        ratios = [seconds / idle for seconds in _visits_during(burst, site, visitor)]
        print(
            f"  while {name} ({time.perf_counter() - start:.1f} s, {len(ratios)} visits):",
            f"{median(ratios):.1f} times that at the median, {max(ratios):.1f} at worst",
        )
        if median(ratios) > MOST_AT_MEDIAN or max(ratios) > MOST_AT_WORST:
            faults.append(f"The home page is too slow while {name}.")
    assert Attachment.objects.count() == UPLOADS
    return faults


def _visits_during(burst: list[Callable[[], None]], site: Site, session: str) -> list[float]:
    with ThreadPoolExecutor(len(burst)) as people:
        under_way, times = [people.submit(each) for each in burst], []
        while not all(each.done() for each in under_way):
            times.append(_visit(site, session))
    for each in under_way:
        each.result()
    return times


def _visit(site: Site, session: str) -> float:
    start = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", site.port)) as server:
        _ask(server, "/", f"sessionid={session}")
    seconds = time.perf_counter() - start
    time.sleep(PAUSE)
    return seconds


def _sign_in(site: Site, username: str) -> None:
    """The form, the password, and the page that follows."""
    form = {"login": username, "password": PASSWORD, "csrfmiddlewaretoken": TOKEN, "form-id": uuid4().hex}
    with closing(HTTPConnection("127.0.0.1", site.port)) as server:
        _ask(server, settings.LOGIN_URL, "")
        _ask(server, "/", _ask(server, settings.LOGIN_URL, f"csrftoken={TOKEN}", form))


def _ask(server: HTTPConnection, path: str, cookies: str, form: dict[str, str] | None = None) -> str:
    """Returns the cookies that were set."""
    headers = {"Cookie": cookies, "Content-Type": "application/x-www-form-urlencoded"}
    server.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = server.getresponse()
    response.read()
    assert response.status == (302 if form else 200), f"{path} answered {response.status}"
    return "; ".join(each.partition(";")[0].strip() for each in response.headers.get_all("Set-Cookie", []))


def _upload(site: Site, address: str, session: str, name: str, content: bytes) -> None:
    form = FormInTransit(site, address, session, {"file": SimpleUploadedFile(name, content)})
    assert form.status() == 200
