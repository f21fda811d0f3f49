"""Finding the table in a file: its sheet or separator, and its header."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from peerassess.tables.delimited import SEPARATORS, decode, delimited_rows, split_lines
from peerassess.tables.table import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_ROWS,
    Dialect,
    Row,
    Table,
    TableError,
)
from peerassess.tables.workbook import open_sheets, sheet_rows

# A file on disk, a file's content, or pasted text.
Source = Path | bytes | str
Recognize = Callable[[list[str]], int]

_HEADER_WITHIN = 40
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class _Fit(NamedTuple):
    """How well a row does as the header. The greatest wins."""

    recognized: int
    rows_alike: int
    earliness: int


def read_table(source: Source, name: str = "", recognize: Recognize = lambda cells: 0) -> Table:
    """Read a table. `recognize` counts the labels it knows in a row, which tells the header from a title."""
    if isinstance(source, Path):
        name = name or str(source)
        source = _read_file(source, name)
    name = name or "pasted text"
    if len(source) > MAX_BYTES:
        raise TableError(name, f"the file is larger than {MAX_BYTES // 2**20} MB")
    if isinstance(source, str):
        return _read_text(source, "utf_8", name, recognize)
    if source.startswith(b"PK\x03\x04"):
        return _read_workbook(source, name, recognize)
    if source.startswith(_OLD_OFFICE):
        raise TableError(name, "this workbook has a password or the old XLS format; save it as XLSX or CSV")
    if source.startswith(b"%PDF-"):
        raise TableError(name, "this is a PDF, not a table; use CSV or XLSX")
    return _read_text(*decode(source, name), name, recognize)


def _read_file(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(name, error.strerror or str(error)) from None


def _read_text(text: str, encoding: str, name: str, recognize: Recognize) -> Table:
    lines = split_lines(text, name)
    fits = {each: _best_header(delimited_rows(lines, each, name), recognize) for each in SEPARATORS}
    separator = max(fits, key=fits.__getitem__)
    table = _collect(delimited_rows(lines, separator, name), -fits[separator].earliness, name)
    return replace(table, dialect=Dialect(separator, encoding))


def _read_workbook(data: bytes, name: str, recognize: Recognize) -> Table:
    with open_sheets(data, name) as sheets:
        fits = {sheet: _best_header(sheet_rows(sheet, name), recognize) for sheet in sheets}
        chosen = max(fits, key=lambda sheet: (fits[sheet].recognized, fits[sheet].rows_alike > 1))
        table = _collect(sheet_rows(chosen, name), -fits[chosen].earliness, name)
    alike = [sheet for sheet in sheets if fits[sheet].recognized == fits[chosen].recognized > 0]
    return replace(table, unread_sheets=tuple(sheet.title for sheet in alike if sheet is not chosen))


def _best_header(rows: Iterator[Row], recognize: Recognize) -> _Fit:
    first: list[Row] = []
    with suppress(TableError):  # a wrong separator may not parse; the right one fails again in _collect
        for number, cells in islice(rows, _HEADER_WITHIN):
            if "".join(cells).strip():
                first.append((number, cells[: MAX_COLUMNS + 1]))
    widths = Counter(len(cells) for _, cells in first)

    def fit(number: int, cells: list[str]) -> _Fit:
        recognized = recognize(cells)
        # Every row is one cell wide under a wrong separator, and a title is one cell among empty ones.
        plausible = recognized or sum(bool(cell.strip()) for cell in cells) > 1
        return _Fit(recognized, widths[len(cells)] if plausible else 0, -number)

    return max((fit(*row) for row in first), default=_Fit(-1, 0, 0))


def _collect(rows: Iterable[Row], header_row: int, name: str) -> Table:
    above: list[Row] = []
    body: list[Row] = []
    header: list[str] = []
    width = size = 0
    for row in rows:
        number, cells = row
        size += max(len(cells), width)
        if number > MAX_ROWS or len(cells) > MAX_COLUMNS or size > MAX_CELLS:
            limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
            raise TableError(name, f"a table may have at most {limits}", number)
        if not (cells and cells[0].strip()) and not "".join(cells).strip():
            continue
        if number < header_row:
            above.append(row)
        elif header:
            if len(cells) < width:
                cells.extend([""] * (width - len(cells)))
            body.append(row)
        else:
            header, header_row, width = cells, number, len(cells)
    if not header:
        raise TableError(name, "the file is empty")
    return Table(name, header, header_row, body, above)
