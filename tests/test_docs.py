"""The README and the manual hang together."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
INDEX = ROOT / "docs" / "README.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def targets(page):
    """The file and the anchor of each link and picture that stays in the repository."""
    for token in (child for each in tokens(page) for child in each.children or ()):
        if (address := token.attrs.get("href") or token.attrs.get("src")) and not urlsplit(address).scheme:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_picture_resolves(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in targets(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]

    assert broken == []


def test_the_index_lists_every_page():
    assert {page.resolve() for page in PAGES[1:] if page != INDEX} <= {file for file, _ in targets(INDEX)}


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in targets(page)}

    assert {picture.resolve() for picture in ROOT.glob("docs/**/*.png")} <= shown
