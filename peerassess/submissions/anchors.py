"""Where in an answer a comment points: as it is stored, and as the pages and the API send it."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

Number = Annotated[int, Meta(ge=1)]
Count = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Anchor(Struct, tag_field="kind", frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One block of the viewer. With the defaults, that is the typed answer."""

    attachment: str = ""
    file: Number = 1
    block: Count = 0

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def as_json(self) -> dict[str, Any]:
        fields = {"kind": self.kind, **msgspec.structs.asdict(self)}
        return {name: value for name, value in fields.items() if value or name not in ("quote", "checksum")}


class WordsAnchor(Anchor, tag="words", frozen=True):
    """Characters of the block's `shown_text`. A stored one counts them as the author reads them."""

    start: Count = 0
    end: Count = 0
    quote: str = ""  # Never stored: it may name an author, and would outlast an erasure.
    checksum: Count = 0  # Of the words, so that a changed text is noticed. Never shown.


class LinesAnchor(Anchor, tag="lines", frozen=True):
    first: Number
    last: Number


class RegionAnchor(Anchor, tag="region", frozen=True):
    """In shares of the picture's width and height, from its top left corner."""

    x: Share
    y: Share
    width: Share
    height: Share
    picture: Number = 1  # A Word document has several in one block.


class MomentAnchor(Anchor, tag="moment", frozen=True):
    seconds: Annotated[float, Meta(ge=0)]


AnyAnchor = WordsAnchor | LinesAnchor | RegionAnchor | MomentAnchor
