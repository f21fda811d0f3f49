"""The characters of a block as its reader sees them, and the same place in a copy with names hidden.

static/js/comments/text.js reads the same text from the page.
"""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import islice
from typing import NamedTuple

from peerassess.markup import render_markdown
from peerassess.submissions.contents import (
    AnyBlock,
    HtmlBlock,
    MarkdownBlock,
    PageBlock,
    TextBlock,
    safe_html,
)
from peerassess.text_merge import splice_between

ENDS_A_LINE = {"p", "li", "td", "th", "caption", "h3", "h4", "h5", "h6"}
TOKEN = re.compile(r"[^\W\u2e80-\ud7ff]+|.", re.DOTALL)
# Two copies agree again where this many tokens do. Within that distance, two hidden names count as one.
TOKENS_TO_AGREE = 4
MAX_TOKENS_CHANGED = 200


class Difference(NamedTuple):
    """The characters that one text has, and those that the other has in their place."""

    start: int
    end: int
    other_start: int
    other_end: int


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag in ENDS_A_LINE:
            self.pieces.append("\n")


def shown_text(block: AnyBlock) -> str:
    """Without Markdown's signs, and with a formula as its symbols. Empty if it has no words to select."""
    if isinstance(block, MarkdownBlock):
        return _text_of(render_markdown(block.text))
    if isinstance(block, HtmlBlock):
        return _text_of(safe_html(block.html))
    return re.sub("\r\n?", "\n", block.text) if isinstance(block, TextBlock | PageBlock) else ""


def differences(text: str, other: str) -> list[Difference]:
    """In one pass, since they are few and short: difflib would take seconds over an essay."""
    found, here, there = [], 0, 0
    while text[here:] != other[there:]:
        same = splice_between(text[here:], other[there:]).start
        here, there = here + same, there + same
        length, other_length = _until_they_agree(text[here:], other[there:])
        found.append(Difference(here, here + length, there, there + other_length))
        here, there = here + length, there + other_length
    return found


def same_range(start: int, end: int, between: Iterable[Difference]) -> tuple[int, int]:
    """Where these characters lie in the other text. A part of a hidden name stands for all of it."""
    new_start, new_end = start, end
    for each in between:
        if each.end <= start:
            new_start = start - each.end + each.other_end
        elif each.start <= start:
            new_start = each.other_start
        if each.start < end:
            new_end = max(0, end - each.end) + each.other_end
    return new_start, new_end


def _text_of(html: str) -> str:
    reader = _TextOfHtml()
    reader.feed(re.sub("<br>\n?", "\n", html))
    reader.close()
    return "".join(reader.pieces)


def _until_they_agree(text: str, other: str) -> tuple[int, int]:
    """How many characters of each to pass over: the fewest in all."""
    ours, theirs = _next_words(text), _next_words(other)
    skips = ((ours[words], theirs[words]) for words in ours.keys() & theirs.keys())
    return min(skips, key=sum, default=(len(text), len(other)))


def _next_words(text: str) -> dict[str, int]:
    """Each run of tokens near the start, with where it first begins."""
    starts = [token.start() for token in islice(TOKEN.finditer(text), MAX_TOKENS_CHANGED)]
    ends = [*starts[TOKENS_TO_AGREE:], *[len(text)] * TOKENS_TO_AGREE]
    return {text[start:end]: start for start, end in reversed(list(zip(starts, ends, strict=False)))}
