"""What people write: Markdown with math and code, checked on entry and made safe on display."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from markdown_it.token import Token

from peerassess.markup.cleaning import cleaned
from peerassess.markup.finding import PLACE, Source, read_source
from peerassess.markup.formulas import Formula
from peerassess.markup.parser import MAX_NESTING, UPLOAD, parser
from peerassess.refusals import Refused

__all__ = ["UPLOAD", "check_markdown", "checked_text", "display_cautions", "formulas_in", "render_markdown"]

MAX_BLOCK_TOKENS = 30_000
# The parser searches on from each bracket for its closing one, which is slow when thousands have none.
MAX_OPENINGS = {"[": 3_000, "$$": 500}
MAX_CAUTIONS = 3
MAX_QUOTED = 60
UPLOAD_IN_TAG = re.compile(f'(<a href|<img src)="{UPLOAD.pattern}"')
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class _Parsed:
    source: Source
    tokens: list[Token]
    formulas: list[Formula]  # Without those that turned out to lie in code.
    unread: list[Formula]


def checked_text(text: str, limit: int) -> str:
    """The text as it is stored, or a refusal. It is cheap enough for every autosave."""
    text = text.replace("\r\n", "\n")
    if len(text) > limit:
        message = _("The text has %(length)d characters, and the limit is %(limit)d. Please shorten it.")
        raise Refused(message % {"length": len(text), "limit": limit})
    if found := UNSTORABLE.search(text):
        message = _("Line %(line)d has an invisible character that cannot be stored (%(name)s). Retype it.")
        name = "NUL" if found[0] == "\0" else f"U+{ord(found[0]):X}"
        raise Refused(message % {"line": text.count("\n", 0, found.start()) + 1, "name": name})
    return text


def check_markdown(text: str) -> None:
    """Refuse what is beyond the limits."""
    _parsed(text)


def formulas_in(text: str) -> list[Formula]:
    return _parsed(text).formulas


def display_cautions(text: str) -> list[str]:
    """What readers will not see as its writer meant it."""
    try:
        parsed = _parsed(text)
    except Refused as refusal:
        return [str(refusal)]
    unread = _(
        "The formula %s cannot be displayed, so readers will see it as you typed it. Check it for a typing "
        "error."
    )
    too_long = _("The table row “%s” has more cells than the heading, and readers will not see the last.")
    found = [(unread, formula.typed) for formula in parsed.unread]
    found += [(too_long, row) for row in _overlong_rows(parsed)]
    quoted = (message % Truncator(" ".join(typed.split())).chars(MAX_QUOTED) for message, typed in found)
    return list(dict.fromkeys(quoted))[:MAX_CAUTIONS]


def render_markdown(text: str, address_of_upload: Callable[[str], str] | None = None) -> SafeString:
    """Text that `check_markdown` would refuse, from an import say, is shown as it was typed.

    Only with `address_of_upload`, which takes a file's id, do uploads show as pictures and links.
    """
    try:
        parsed = _parsed(text)
    except Refused:
        return format_html('<p class="as-typed" dir="auto">{}</p>', text)
    with_uploads = address_of_upload is not None
    env = {"formulas": parsed.source.formulas, "with_uploads": with_uploads}
    html = cleaned(parser().renderer.render(parsed.tokens, parser().options, env), with_uploads)
    if address_of_upload:
        html = UPLOAD_IN_TAG.sub(lambda tag: f'{tag[1]}="{escape(address_of_upload(tag[2]))}"', html)
    return mark_safe(html)


def _parsed(text: str) -> _Parsed:
    for mark, limit in MAX_OPENINGS.items():
        if text.count(mark) > limit:
            message = _("The text has more than %(limit)d of “%(mark)s”, which is too many to display.")
            raise Refused(message % {"limit": limit, "mark": mark})
    source = read_source(text)
    tokens = parser().parse(source.markdown)
    if len(tokens) > MAX_BLOCK_TOKENS:
        raise Refused(_("The text has too many table cells or list items to display."))
    formulas = []
    for token in (each for block in tokens for each in (block, *(block.children or ()))):
        if token.level > MAX_NESTING:
            message = _("Lists, quotations or emphasis are nested more than %(limit)d levels deep.")
            raise Refused(message % {"limit": MAX_NESTING})
        if token.type == "text":
            formulas += [source.formulas[int(number)] for number in PLACE.findall(token.content)]
        else:
            token.content = source.as_typed(token.content)
    return _Parsed(source, tokens, formulas, [each for each in formulas if each.mathml is None])


def _overlong_rows(parsed: _Parsed) -> Iterator[str]:
    lines, columns = parsed.source.markdown.split("\n"), 0
    for token in parsed.tokens:
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and token.map and columns:
            row = lines[token.map[0]]
            cells = re.split(r"(?<!\\)\|", row.lstrip(" \t>").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                yield parsed.source.as_typed(row)
