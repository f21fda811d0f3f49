"""Every page that the routes lead to, by axe's rules for WCAG 2.2 AA."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from django.urls import reverse

from tests.tour.course import FullCourse
from tests.tour.routes import owner_of, page_routes, pages_for

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
# The rest of the report is large, and slow to pass out of the browser.
VIOLATIONS = "options => axe.run(options).then(report => report.violations)"
OPEN_DETAILS = "document.querySelectorAll('details').forEach(each => each.open = true)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
LOOKS = [("light", 1280), ("dark", 375)]


def faults_of(page):
    if page.evaluate(OVERFLOW) > 0:
        yield "scrolls sideways"
    for broken in page.evaluate(VIOLATIONS, WCAG):
        yield f"{broken['id']}: {broken['nodes'][0]['html'][:150]}"


def faults_in_every_look(page):
    page.evaluate(OPEN_DETAILS)
    page.evaluate(Axe().axe_script)
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        yield from (f"{scheme} at {width}: {fault}" for fault in faults_of(page))


def addresses(full, client_of):
    """With who may open them. Students' pages change with the phase, so they are visited in each."""
    for route in page_routes():
        user = None if route.rule.name == "public" else owner_of(route, full)
        pages = pages_for(client_of(user) if user else Client(), route, full)
        whole = [page for page in pages if not page.streaming and b"<html" in page.content]
        for page in whole if "student" in route.rule.roles else whole[:1]:
            yield user, page.request["PATH_INFO"]


def test_every_page_passes_axe_light_and_dark_and_fits_a_phone(page_of, open_page, live_server, client_of):
    faults, tabs = [], {None: open_page(live_server.url)}
    visits = [*addresses(FullCourse(), client_of), (None, "/no-such-page/")]
    for user, path in visits:
        page = tabs[user] = tabs.get(user) or page_of(user)
        page.goto(path)
        faults += [f"{path} {fault}" for fault in faults_in_every_look(page)]
    assert not faults, "\n".join(faults)
    assert len(visits) > 100


@pytest.mark.parametrize(("scheme", "width"), LOOKS)
def test_the_api_reference_passes_axe_while_an_operation_is_tried(open_page, live_server, scheme, width):
    page = open_page(live_server.url)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(reverse("api-docs"))
    page.evaluate(Axe().axe_script)

    page.get_by_text("Create course", exact=True).click(timeout=60_000)
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table").wait_for()
    page.get_by_text("Archive course", exact=True).click()  # Each method has its own colours.
    page.locator(".opblock-put .responses-table").wait_for()
    assert list(faults_of(page)) == []

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux").wait_for()
    assert list(faults_of(page)) == []


def test_a_right_to_left_answer_runs_from_the_right(page_of, transactional_db):
    full = FullCourse()
    answer = full.released.questions.get().answers.get(submission__authors=full.peers[0])
    page = page_of(full.instructor)
    page.goto(reverse("staff-answer", args=[full.released.public_id, answer.pk]))

    gaps = page.get_by_text("لأن الدالة").first.evaluate(
        """paragraph => {
            const range = document.createRange();
            range.selectNodeContents(paragraph);
            const text = range.getBoundingClientRect(), box = paragraph.getBoundingClientRect();
            return [text.left - box.left, box.right - text.right];
        }"""
    )
    assert gaps[0] > 20
    assert gaps[1] == pytest.approx(0, abs=1)
