"""Rows of CSV, TSV and pasted text."""

import csv
import io
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from peerassess.tables.formulas import unguard
from peerassess.tables.table import MAX_CELL_LENGTH, MAX_ROWS, Row, TableError

SEPARATORS = (",", ";", "\t", "|")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

csv.field_size_limit(MAX_CELL_LENGTH)


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text of a file, and the encoding in which to write it back."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # Answers hold odd symbols, so Unicode that decodes is right however untidy the library finds it.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise TableError(name, "this is not a table; save it as CSV (UTF-8) or XLSX")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def split_lines(text: str, name: str) -> list[str]:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TableError(name, f"line {line} holds a NUL byte; save the file as CSV (UTF-8) or XLSX")
    if max(text.count("\n"), text.count("\r")) > 2 * MAX_ROWS:
        raise TableError(name, f"the file has more than {2 * MAX_ROWS:,} lines")
    # str.splitlines would also break at form feeds and other characters that occur inside answers.
    return io.StringIO(text.lstrip("\ufeff"), newline="").readlines()


def delimited_rows(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = start = 0
    try:
        for number, cells in enumerate(reader, 1):
            end = reader.line_num
            if end - start > 1 and not _quotes_close(lines[start:end], separator):
                raise TableError(name, 'a cell opens with a quotation mark (") that is not closed', number)
            if "'" in lines[start] or end - start > 1:
                cells = [unguard(cell) for cell in cells]
            start = end
            yield number, cells
    except csv.Error:
        cause = f'a cell is longer than {MAX_CELL_LENGTH:,} characters, or a quotation mark (") is not closed'
        raise TableError(name, cause, number + 1) from None


def _quotes_close(lines: list[str], separator: str) -> bool:
    """A stray quotation mark would silently swallow the rows after it, so long rows are read strictly."""
    padding = re.compile(rf'" +(?=[{separator}\r\n]|\Z)')
    unpadded = (padding.sub('"', line) for line in lines)
    try:
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
