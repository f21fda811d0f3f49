"""Launches and single sign-on across sites: the site is on localhost, and the other party on 127.0.0.1."""

import pytest
from playwright.sync_api import expect

from peerassess.courses.models import Course
from tests.accounts.provider import Provider, configure
from tests.factories import make_assignment
from tests.lms.lti.stand_in import Canvas
from tests.lms.lti.visits import register


@pytest.fixture
def lms(live_server, transactional_db, settings):
    settings.SITE_URL = live_server.url
    with Canvas(live_server.url) as lms:
        yield register(lms)


def test_a_course_is_set_up_placed_and_entered_from_the_platforms_frame(lms, open_page):
    def frame_for(person, link=""):
        page = open_page(lms.url)
        page.goto(f"/course?user={person.id}&link={link}")
        return page, page.frame_locator("iframe")

    def tab_for(person, link):
        page, frame = frame_for(person, link)
        with page.context.expect_page() as opened:
            frame.get_by_role("link", name="Open in a new tab").click()
        return opened.value

    ida = lms.enrol("Ida Roy", "teacher")
    tab = tab_for(ida, "link-0")
    tab.get_by_role("button", name="I am new here").click()
    tab.get_by_role("button", name="Create course").click()
    expect(tab.get_by_role("heading", name="Connected to")).to_be_visible(timeout=30_000)
    tab.close()

    make_assignment(Course.objects.get(), title="Heuristics")
    page, frame = frame_for(ida)
    frame.get_by_role("button", name="Add Heuristics").click()
    expect(frame.get_by_role("heading", name="Added Heuristics")).to_be_visible(timeout=30_000)
    assert page.context.cookies() == []

    tab = tab_for(lms.enrol("Ana Li"), "link-1")
    expect(tab.get_by_role("heading", name="Heuristics", level=1)).to_be_visible(timeout=30_000)
    expect(tab.get_by_role("link", name="Ana Li")).to_be_visible(timeout=30_000)


def test_single_sign_on_passes_through_the_providers_hosts(
    live_server, transactional_db, open_page, settings, monkeypatch
):
    with Provider() as provider:
        configure(settings, monkeypatch, provider.environment())
        provider.person = {"sub": "u1", "name": "Ana Li"}
        page = open_page(live_server.url)
        page.goto("/accounts/profile/")
        page.get_by_role("button", name="Continue with Campus ID").click()
        page.get_by_role("button", name="Let me in").click()
        expect(page.get_by_role("heading", name="Your profile")).to_be_visible(timeout=30_000)
        expect(page.get_by_role("link", name="Ana Li")).to_be_visible(timeout=30_000)
