import os
import shutil

import pytest
from django.conf import settings
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    firefox = os.environ.get("FIREFOX")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not (firefox or chromium):
        pytest.skip("Chromium is not installed; CHROMIUM may name it")
    # Playwright keeps an event loop running in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        if firefox:
            # This channel drives an ordinary Firefox, over WebDriver BiDi.
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """A page in a fresh profile. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def opened(base_url, **options):
        contexts.append(browser.new_context(base_url=base_url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page_of(live_server, transactional_db, client_of, open_page):
    """A browser page that is signed in as the given member or user."""

    def signed_in(person, **options):
        page = open_page(live_server.url, **options)
        cookie = client_of(person).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
        return page

    return signed_in
