"""The passages of one answer as one reader gets them: checking an anchor, and finding what it points at."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from zlib import crc32

import msgspec
from django.utils.translation import gettext as _
from msgspec.structs import replace

from peerassess.refusals import Refused
from peerassess.submissions.anchors import AnyAnchor, LinesAnchor, MomentAnchor, RegionAnchor, WordsAnchor
from peerassess.submissions.contents import (
    AnyBlock,
    CodeBlock,
    HtmlBlock,
    MarkdownBlock,
    PageBlock,
    PictureBlock,
    RecordingBlock,
)
from peerassess.submissions.models import Answer, Attachment
from peerassess.submissions.names import Names
from peerassess.submissions.shown_attachments import ShownFile, shown_attachment
from peerassess.submissions.shown_text import Difference, differences, same_range, shown_text

StoredAnchor = dict[str, Any]
Address = tuple[str, int, int]  # Attachment, file and block.
# A player's idea of a recording's length differs a little from the file's own, and shares are rounded.
SECONDS_TO_SPARE = 1
SHARE_TO_SPARE = 0.001


@dataclass(frozen=True)
class Passage:
    """Without an anchor, the work has changed and no longer has it."""

    anchor: AnyAnchor | None = None
    place: str = ""  # Such as "sort.py, lines 3 to 5". Words need none.
    order: tuple[float, ...] = ()

    @property
    def quote(self) -> str:
        return self.anchor.quote if isinstance(self.anchor, WordsAnchor) else ""

    @property
    def anchor_json(self) -> str:
        return msgspec.json.encode(self.anchor).decode()


class Passages:
    """`hiding` are the names that this reader does not see. Each block is read once, when it is needed."""

    def __init__(self, answer: Answer, hiding: Names | None = None) -> None:
        self._answer, self._hiding = answer, hiding
        self._files = cache(self._read_files)
        self._text = cache(self._read_text)
        self._differences = cache(self._compare)

    def find(self, stored: StoredAnchor) -> Passage:
        anchor: AnyAnchor = msgspec.convert(stored, AnyAnchor)
        address = _address(anchor)
        block = self._block(address, self._hiding is not None)
        if block is None or not _fits(anchor, block):
            return Passage()
        if isinstance(anchor, WordsAnchor):
            if _checksum(self._text(address, False)[anchor.start : anchor.end]) != anchor.checksum:
                return Passage()
            start, end = same_range(anchor.start, anchor.end, self._differences(address, False))
            quote = self._text(address, self._hiding is not None)[start:end]
            anchor = replace(anchor, start=start, end=end, quote=quote, checksum=0)
        number = list(self._attachments).index(anchor.attachment) if anchor.attachment else -1
        path = self._files(anchor.attachment, True)[anchor.file - 1].name if anchor.attachment else ""
        place = ", ".join(filter(None, [path, _place(anchor, block)]))
        return Passage(anchor, place, (number, anchor.file, anchor.block, *_order(anchor)))

    def checked(self, sent: object) -> StoredAnchor:
        """An anchor that this reader sent, as it is stored, or a refusal."""
        try:
            anchor: AnyAnchor = msgspec.convert(sent, AnyAnchor)
        except msgspec.ValidationError as error:
            raise Refused(_("The comment does not say which passage it is on: %s.") % error) from None
        address = _address(anchor)
        block = self._block(address, self._hiding is not None)
        if block is None or not _fits(anchor, block):
            raise _no_such_passage()
        if not isinstance(anchor, WordsAnchor):
            return anchor.as_json()
        start, end = _range_of(anchor, self._text(address, self._hiding is not None))
        start, end = same_range(start, end, self._differences(address, True))
        return _stored(anchor, start, end, self._text(address, False))

    def once_hidden(self, stored: StoredAnchor) -> StoredAnchor:
        """What the anchor must be once the names are hidden in the work itself."""
        anchor = self.find(stored).anchor
        if not isinstance(anchor, WordsAnchor):
            return stored
        return _stored(anchor, anchor.start, anchor.end, self._text(_address(anchor), True))

    @cached_property
    def _attachments(self) -> dict[str, Attachment]:
        return {each.public_id: each for each in self._answer.attachments.all()}

    def _read_files(self, attachment_id: str, is_masked: bool) -> list[ShownFile]:
        if is_masked and not self._hiding:
            return self._files(attachment_id, False)
        attachment = self._attachments.get(attachment_id)
        return (
            shown_attachment("", attachment, 0, self._hiding if is_masked else None).files
            if attachment
            else []
        )

    def _block(self, address: Address, is_masked: bool) -> AnyBlock | None:
        attachment_id, file, block = address
        if not attachment_id:
            text = self._hiding.mask(self._answer.text) if is_masked and self._hiding else self._answer.text
            return MarkdownBlock(text) if (file, block) == (1, 0) else None
        files = self._files(attachment_id, is_masked)
        blocks = files[file - 1].blocks if file <= len(files) else []
        return blocks[block - 1] if 0 < block <= len(blocks) else None

    def _read_text(self, address: Address, is_masked: bool) -> str:
        block = self._block(address, is_masked)
        return shown_text(block) if block else ""

    def _compare(self, address: Address, from_masked: bool) -> list[Difference]:
        if not self._hiding:
            return []
        return differences(self._text(address, from_masked), self._text(address, not from_masked))


def _address(anchor: AnyAnchor) -> Address:
    return anchor.attachment, anchor.file, anchor.block


def _checksum(words: str) -> int:
    return crc32(words.encode())


def _stored(anchor: WordsAnchor, start: int, end: int, text: str) -> StoredAnchor:
    return replace(anchor, start=start, end=end, quote="", checksum=_checksum(text[start:end])).as_json()


def _range_of(anchor: WordsAnchor, text: str) -> tuple[int, int]:
    """A quote decides, at its place nearest to `start`: the page may be older than a change of name."""
    if anchor.quote.strip() and text[anchor.start : anchor.end] != anchor.quote:
        places = [index for index, sign in enumerate(text) if not sign.isspace()]
        signs, quoted = "".join(text.split()), "".join(anchor.quote.split())
        found = [
            (places[each.start()], places[each.end() - 1] + 1)
            for each in re.finditer(re.escape(quoted), signs)
        ]
        if not found:
            raise _no_such_passage()
        return min(found, key=lambda each: abs(each[0] - anchor.start))
    if anchor.end > len(text) or not text[anchor.start : anchor.end].strip():
        raise _no_such_passage()
    return anchor.start, anchor.end


def _fits(anchor: AnyAnchor, block: AnyBlock) -> bool:
    match anchor:
        case LinesAnchor():
            return isinstance(block, CodeBlock) and anchor.first <= anchor.last <= len(block.lines)
        case MomentAnchor():
            return isinstance(block, RecordingBlock) and anchor.seconds <= block.seconds + SECONDS_TO_SPARE
        case RegionAnchor():
            pictures = (
                block.html.count("<img") if isinstance(block, HtmlBlock) else isinstance(block, PictureBlock)
            )
            is_inside = max(anchor.x + anchor.width, anchor.y + anchor.height) <= 1 + SHARE_TO_SPARE
            return anchor.picture <= pictures and is_inside and min(anchor.width, anchor.height) > 0
    return True


def _place(anchor: AnyAnchor, block: AnyBlock) -> str:
    match anchor:
        case LinesAnchor() if anchor.first == anchor.last:
            return _("Line %d") % anchor.first
        case LinesAnchor():
            return _("Lines %(first)d to %(last)d") % {"first": anchor.first, "last": anchor.last}
        case MomentAnchor():
            return _("At %(minutes)d:%(seconds)02d") % {
                "minutes": anchor.seconds // 60,
                "seconds": anchor.seconds % 60,
            }
        case RegionAnchor() if isinstance(block, PageBlock):
            return _("A part of page %d") % block.page
        case RegionAnchor():
            return _("A part of the picture")
    return ""


def _order(anchor: AnyAnchor) -> tuple[float, ...]:
    match anchor:
        case WordsAnchor():
            return 1, anchor.start, anchor.end
        case LinesAnchor():
            return 0, anchor.first, anchor.last
        case MomentAnchor():
            return 0, anchor.seconds
    return 0, anchor.picture, anchor.y, anchor.x


def _no_such_passage() -> Refused:
    return Refused(
        _("The work has no such passage. If it has changed, copy your comment and reload the page.")
    )
