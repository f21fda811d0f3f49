"""What a table is, how big it may be, and how a bad one is reported."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

MAX_BYTES = 200 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 20_000_000
MAX_CELL_LENGTH = 1_000_000

Cell = str | int | float | Decimal | None
# A row's number as a spreadsheet shows it, and its cells.
Row = tuple[int, list[str]]


class TableError(ValueError):
    """A file that cannot be used. Its text names the file, the row if there is one, and the cause."""

    def __init__(self, file: str, cause: str, row: int | None = None) -> None:
        super().__init__(file, cause, row)
        self.file, self.cause, self.row = file, cause, row

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return f"{place}: {self.cause}"


class Dialect(NamedTuple):
    """How a table is written as text."""

    separator: str = ","
    encoding: str = "utf_8"


@dataclass(frozen=True)
class Table:
    """Cells as text, without the empty rows. Every row is at least as wide as the header."""

    name: str
    header: list[str]
    header_row: int
    rows: list[Row]
    above: list[Row] = field(default_factory=list)
    dialect: Dialect | None = None  # None for a workbook
    unread_sheets: tuple[str, ...] = ()  # those that look as much like the table as the one read

    def error(self, cause: str, row: int | None = None) -> TableError:
        return TableError(self.name, cause, row)
