"""Lists of people that come without a header, as they are typed or copied from a mail program."""

import re
from dataclasses import replace

from peerassess.lms.people import EMAIL
from peerassess.tables import Table

_HEADER = ["Name", "E-mail", "Student number", "Column 4"]
_STUDENT_NUMBER = re.compile(r"#?[A-Za-z]{0,3}\d{3,}")
_ADDRESS = re.compile(rf"(?<![^\s<(,;\"])({EMAIL.pattern})")


def with_header(table: Table, *, pasted: bool) -> Table:
    """Sort each line's cells by what they look like. A table with a header of its own is left alone."""
    rows = [*table.above, (table.header_row, table.header), *table.rows]
    if len(table.header) > 1:
        is_list = any(
            _ADDRESS.search(cell) or _STUDENT_NUMBER.fullmatch(cell.strip()) for cell in table.header
        )
    else:
        is_list = pasted or any("@" in "".join(cells) for _, cells in rows)
    if not is_list:
        return table
    addressed = ["@" in "".join(cells) for _, cells in rows[:2]]
    if addressed == [False, True] and rows[1][0] > rows[0][0] + 1:
        del rows[0]  # a title, set off by an empty line
    people = [(number, person) for number, cells in rows for person in _people(cells)]
    return replace(table, header=_HEADER, rows=people, above=[])


def _people(cells: list[str]) -> list[list[str]]:
    parts = _ADDRESS.split(",".join(cells))
    if len(parts) > 3 or (len(parts) == 3 and parts[0].endswith("<") and not _trim(parts[2])):
        # `Name <address>, Name <address>, ...`
        return [
            [_trim(name), address, "", ""] for name, address in zip(parts[::2], parts[1::2], strict=False)
        ]
    pieces = [piece for cell in cells for part in _ADDRESS.split(cell) if (piece := _trim(part))]
    address = next((piece for piece in pieces if "@" in piece), "")
    number = next(filter(_STUDENT_NUMBER.fullmatch, pieces), "")
    words = [piece for piece in pieces if piece not in (address, number)]
    # A name may be split over the cells before the address; what else follows is left for the user to map.
    before = [piece for piece in words if address and pieces.index(piece) < pieces.index(address)]
    name = before[:2] or words[:1]
    return [[" ".join(name), address, number, ", ".join(words[len(name) :])]]


def _trim(text: str) -> str:
    return text.strip(' \t\xa0,;<>()"')
