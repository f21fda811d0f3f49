"""Keeping text in a CSV file from being run by the spreadsheet that opens it."""

import re

# Text that already starts with apostrophes gets one more, so that `unguard` can tell the two apart.
_RISKY = re.compile(r"'*(?:[\s=@＝＠]|[+\-＋－](?!\d*(?:[.,]\d+)?\Z))")


def guard(text: str) -> str:
    """Put an apostrophe before text that could start a formula. A sign alone or on a number cannot."""
    return "'" + text if _RISKY.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _RISKY.match(text) else text
