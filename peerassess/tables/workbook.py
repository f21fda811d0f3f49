"""Rows of XLSX workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from peerassess.tables.table import MAX_BYTES, MAX_CELL_LENGTH, Row, TableError

# Real sheets shrink ten- to thirtyfold. Below the allowance any ratio is harmless.
_MAX_COMPRESSION = 100
_UNPACKED_ALLOWANCE = 5 * 2**20


@contextmanager
def open_sheets(data: bytes, name: str) -> Iterator[list[Any]]:
    """The visible sheets. They are parsed lazily, so damage can show at any point inside the block."""
    try:
        _check_archive(data, name)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except TableError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise TableError(name, "the workbook is damaged; save it again as XLSX or CSV") from error


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
        unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > min(MAX_BYTES, max(_UNPACKED_ALLOWANCE, _MAX_COMPRESSION * len(data))):
            raise TableError(name, f"the workbook unpacks to {unpacked // 2**20:,} MB; save it as CSV")
        if not any(entry.startswith("xl/") for entry in archive.namelist()):
            raise TableError(name, "this is not an XLSX workbook; save it as XLSX or CSV")


def sheet_rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_as_shown(cell) for cell in row]
        if any(len(cell) > MAX_CELL_LENGTH or "\0" in cell for cell in cells):
            cause = f"a cell holds a NUL byte or is longer than {MAX_CELL_LENGTH:,} characters"
            raise TableError(name, cause, number)
        yield number, cells


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        # Escapes are UTF-16 units, so an emoji takes two.
        return unescape(value).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, int | float) and not isinstance(value, bool):
        pattern = cell.number_format or ""
        if pattern.endswith("%"):
            return f"{value * 100:.12g}%"
        if value == int(value):
            # A student number such as 00417 is stored as 417 with the format 00000.
            return str(int(value)).zfill(0 if pattern.strip("0") else len(pattern))
    return str(value)
