"""Reading and writing tables: CSV, TSV, XLSX and pasted text."""

from peerassess.tables.reading import Source, read_table
from peerassess.tables.table import MAX_BYTES, Cell, Dialect, Table, TableError
from peerassess.tables.writing import write_csv, write_xlsx

__all__ = [
    "MAX_BYTES",
    "Cell",
    "Dialect",
    "Source",
    "Table",
    "TableError",
    "read_table",
    "write_csv",
    "write_xlsx",
]
