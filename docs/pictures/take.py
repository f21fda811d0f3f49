"""Take the manual's pictures from the demo. It needs Chromium, which CHROMIUM may name."""

import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BytesIO
from pathlib import Path

import click
from PIL import Image
from playwright.sync_api import Page, sync_playwright

FOLDER = Path(__file__).parent
WIDTH = 1120
MARGIN = 24


@click.command(help=__doc__)
@click.option("--address", help="That of a demo which is running already.")
def main(address: str | None) -> None:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with nullcontext(address) if address else running_demo() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for role, take in (("instructor", take_staff_pages), ("student", take_student_pages)):
            page = browser.new_page(base_url=site, viewport={"width": WIDTH, "height": 800})
            page.goto("/")
            page.locator(f"button[name=role][value={role}]").click()
            page.wait_for_load_state()
            take(page)


def take_staff_pages(page: Page) -> None:
    follow(page, "Reasoning with Data")
    course = page.url
    follow(page, "New assignment")
    save(page, "new-assignment", height=680)
    page.goto(course)
    follow(page, "When a model learns too well")
    save(page, "overview", height=515)
    page.goto(course)
    follow(page, "Correlation and cause", "Grades", "Needs a look")
    save(page, "needs-a-look", height=625)
    page.goto(course)
    follow(page, "What a test can tell you", "Similar answers")
    save(page, "groups", height=800)


def take_student_pages(page: Page) -> None:
    follow(page, "When a model learns too well", "Reviews to write")
    page.get_by_role("button", name=re.compile("^Start")).first.click()
    page.get_by_role("button", name="Finish review").wait_for()
    for level in page.get_by_role("radio", name=re.compile("^Weak")).all():
        level.check()
    page.locator(".viewer-side textarea").last.fill(
        "Would more training help on new data? Say why it fails there."
    )
    page.get_by_text("Draft saved").wait_for()
    save(page, "review", height=820)
    page.goto("/")
    follow(page, "What a test can tell you", "Grade and feedback")
    save(page, "result", height=650)
    page.goto("/")
    follow(page, "Should lectures be recorded?", "Your feedback")
    save(page, "feedback", height=680, start="h2:text('Your work and its feedback')")


def follow(page: Page, *names: str) -> None:
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=re.compile(rf"^{re.escape(name)}\s*\d*$")).first.click()


def save(page: Page, name: str, *, height: int, start: str = "h1") -> None:
    """The page from the element `start` down, in few colours to keep the file small."""
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    top = page.locator(start).first.evaluate("start => start.getBoundingClientRect().top + scrollY") - MARGIN
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": top, "width": WIDTH, "height": height})
    picture = Image.open(BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    picture.save(FOLDER / f"{name}.png", optimize=True)


@contextmanager
def running_demo() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "peerassess", "demo", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            if not any("Ctrl-C" in line for line in demo.stdout or ()):
                raise click.ClickException("The demo did not start.")
            yield f"http://127.0.0.1:{port}"
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
