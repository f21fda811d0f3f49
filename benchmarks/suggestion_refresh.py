"""What new suggestions cost after a score, and how soon the marker sees them.

    python -m benchmarks.suggestion_refresh [--class ANSWERS WORDS]... [--encoder NAME] [--without-browser]

It starts a site on SQLite, as `peerassess serve` does on one machine. The first computation and a refresh are
the same job, with its queries: the one reads the answers, the other their kept vectors. The exit status is 1
if a refresh costs over a tenth of the first computation.
"""

import logging
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import click
import django
from django.conf import settings
from django.urls import reverse
from playwright.sync_api import sync_playwright

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from benchmarks.made_up_answers import made_up_answers  # noqa: E402
from peerassess.assignments.marks import plain_mark  # noqa: E402
from peerassess.assignments.models import Question  # noqa: E402
from peerassess.courses.models import Membership  # noqa: E402
from peerassess.groups.scoring import score_by_hand  # noqa: E402
from peerassess.groups.suggesting import most_useful_first  # noqa: E402
from peerassess.jobs.attempts import do_job_now  # noqa: E402
from peerassess.runs.encoders import vector_folder  # noqa: E402
from tests.factories import make_course, make_member  # noqa: E402
from tests.groups.classes import make_quiz  # noqa: E402
from tests.services.site import Site  # noqa: E402

CLASSES = ((300, 20), (1000, 20), (300, 600), (300, 2000))
SCORED_BEFORE, FIRSTS, REFRESHES = 20, 2, 5
MOST = 0.1


def score_next(marker: Membership, question: Question) -> None:
    answer = most_useful_first(question)[0]
    score_by_hand(marker, answer, plain_mark(Decimal(answer.pk % 11)))


def cpu_of_job(marker: Membership, question: Question, before: Callable[[], object] = lambda: None) -> float:
    score_next(marker, question)
    before()
    start = process_time()
    do_job_now("suggestions", question.pk)
    return process_time() - start


def first_and_refresh(marker: Membership, question: Question) -> tuple[float, float]:
    def forget_vectors() -> None:
        shutil.rmtree(vector_folder(question.assignment_id))

    for _ in range(SCORED_BEFORE):
        score_next(marker, question)
    first = min(cpu_of_job(marker, question, forget_vectors) for _ in range(FIRSTS))
    return first, min(cpu_of_job(marker, question) for _ in range(REFRESHES))


def seconds_until_shown(site: Site, marker: Membership, question: Question) -> float:
    """From sending the score of an answer that was opened from the suggestions, to the new list."""
    cookie, waits = site.cookie_of(marker.user), []
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=site.url)
        page.context.add_cookies([cookie])
        page.goto(reverse("staff-groups-suggestions", args=[question.assignment.public_id, question.pk]))
        for _ in range(REFRESHES):
            page.keyboard.press("Enter")
            page.locator("#score input[type=number]").fill("7")
            start = perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function("() => document.querySelector('#lines')")
            if page.locator("[data-until-changed]").count():
                page.get_by_role("link", name="Show the newer suggestions").click()
                page.locator("[data-once-changed][hidden]").wait_for(state="attached")
            waits.append(perf_counter() - start)
    return median(waits)


@click.command()
@click.option(
    "--class", "classes", type=(int, int), multiple=True, default=CLASSES, help="Answers and words."
)
@click.option("--encoder", default="lexical")
@click.option("--without-browser", is_flag=True)
def main(classes: tuple[tuple[int, int], ...], encoder: str, without_browser: bool) -> None:
    with TemporaryDirectory() as folder, closing(Site(Path(folder))) as site, site.shared():
        logging.disable(logging.INFO)
        site.migrate()
        settings.VECTOR_ROOT = site.folder / "vectors"
        marker, questions, shares = make_member(make_course(), "instructor"), [], []
        for answers, words in classes:
            questions.append(make_quiz(marker.course, made_up_answers(answers, words), 6, encoder=encoder))
            first, refresh = first_and_refresh(marker, questions[-1])
            shares.append(refresh / first)
            costs = f"first {first:.2f} CPU s, refresh {refresh:.3f}, or {shares[-1]:.1%}"
            click.echo(f"{answers:,} answers of {words:,} words: {costs}")
        if not without_browser:
            site.serve()
            for (answers, words), question in zip(classes, questions, strict=True):
                wait = seconds_until_shown(site, marker, question)
                click.echo(f"{answers:,} answers of {words:,} words: shown after {wait:.2f} s")
    sys.exit(0 if max(shares) <= MOST else 1)


if __name__ == "__main__":
    main()
