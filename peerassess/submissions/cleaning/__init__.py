"""Turning an upload into a copy that does not tell who made it.

`python -m` runs this package as a child process without Django, so that a file which makes a parser hang,
crash or fill the memory costs the web server nothing.
"""

from dataclasses import dataclass

MAX_PAGES = 30
MAX_MEGAPIXELS = 50
MAX_UNPACKED_MB = 60
MAX_TEXT_LENGTH = 200_000


@dataclass(frozen=True)
class Cleaned:
    """Describes the files that were written: `copy.<kind>`, and `1.jpg` up to the number of pictures."""

    kind: str
    pictures: int
    is_opaque: bool
    text: str = ""
    names_hidden: int = 0


class Unusable(Exception):
    """Its argument is a key of `attachments.REASONS`."""
