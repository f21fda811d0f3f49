"""Finding the staff's pages, and the CPU time that this process and the database spend on each."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import process_time

import click
from django.db import connection
from django.test import Client

from benchmarks.staff_pages.course import LargeCourse
from benchmarks.staff_pages.targets import PageCost
from tests.tour.routes import Route, candidates, owner_of, page_routes

# A quick page is asked for repeatedly.
LEAST_SECONDS = 0.03
# For a page that no large assignment has anything for.
SMALL = "five students only"


class Meter:
    def __init__(self) -> None:
        self.backend = None
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET max_parallel_workers_per_gather = 0")  # Their time would go uncounted.
                cursor.execute("SELECT pg_backend_pid()")
                self.backend = Path(f"/proc/{cursor.fetchone()[0]}/schedstat")  # Begins with its nanoseconds.

    def seconds_for(self, client: Client, url: str, least: float = LEAST_SECONDS) -> float:
        start, times = self._now(), 0
        while self._now() - start < least:
            client.get(url).getvalue()
            times += 1
        return (self._now() - start) / times

    def _now(self) -> float:
        return process_time() + (int(self.backend.read_text().split()[0]) / 1e9 if self.backend else 0)


def costs_in(course: LargeCourse, only: tuple[str, ...], rounds: int) -> tuple[dict[str, PageCost], float]:
    """By route and assignment, and the minimal page's seconds, which are measured between the others."""
    meter, minimal, seconds = Meter(), [], {}
    for route in filter(_is_for_staff, page_routes()):
        if only and not any(part in route.name for part in only):
            continue
        client = Client()
        client.force_login(owner_of(route, course.tour))
        found = dict(_addresses(route, course, client))
        for name, (url, is_download) in found.items():
            seconds[name] = min(meter.seconds_for(client, url) for _ in range(rounds)), is_download
        if found:
            click.echo(f"{route.name}: up to {max(seconds[name][0] for name in found):.2f} CPU s", err=True)
            minimal.append(meter.seconds_for(client, "/minimal/"))
    unit = median(minimal)
    return {name: PageCost(spent / unit, is_download) for name, (spent, is_download) in seconds.items()}, unit


def _is_for_staff(route: Route) -> bool:
    return bool(route.name) and (route.rule.name == "admins" or "instructor" in route.rule.roles)


def _addresses(route: Route, course: LargeCourse, client: Client) -> Iterator[tuple[str, tuple[str, bool]]]:
    """One that answers for each assignment. Asking also fills the caches, as an earlier visit would."""
    titles: dict[str | None, str] = {each.public_id: each.title for each in course.assignments}
    titles[None] = ""
    answered = set()
    for values in candidates(route, course.tour):
        title = titles.get(values.get("assignment_id"), SMALL)
        if title in answered or (answered and title == SMALL):
            continue
        response = client.get(url := route.url(values))
        if response.status_code == 200:
            answered.add(title)
            name = f"{route.name} ({title})" if title else route.name
            yield name, (url, "html" not in response["Content-Type"])
