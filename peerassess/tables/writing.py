"""Writing tables in which text is never a formula, numbers are numbers and None is an empty cell."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain

import xlsxwriter

from peerassess.tables.formulas import guard
from peerassess.tables.table import Cell, Dialect, TableError

_XLSX_CELL_LENGTH = 32_767
_XLSX_ROWS = 1_048_576


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]], dialect: Dialect | None = None) -> bytes:
    """Comma-separated UTF-8 unless `dialect` says otherwise. NaN is written as an empty cell."""
    separator, encoding = dialect or Dialect()
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [guard(cell) if isinstance(cell, str) else _number(cell) for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue().encode(encoding)


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "Sheet1") -> bytes:
    """A workbook of one sheet, whose header stays in view."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, label in enumerate(header):
            sheet.set_column(column, column, min(max(len(label) + 2, 16), 40))
        for index, row in enumerate(chain([header], rows)):
            if index >= _XLSX_ROWS:
                raise TableError(title, f"a workbook holds at most {_XLSX_ROWS:,} rows; use CSV")
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    if _number(cell) is not None:
                        sheet.write_number(index, column, cell)
                elif len(cell) > _XLSX_CELL_LENGTH:
                    cause = f"a workbook's cell holds at most {_XLSX_CELL_LENGTH:,} characters; use CSV"
                    raise TableError(title, cause, index + 1)
                elif cell:
                    sheet.write_string(index, column, cell, None if index else bold)
    return data.getvalue()


def _number(cell: Cell) -> Cell:
    return cell if cell == cell else None
