"""Many rows, a few at a time: a database takes only so many values in one query."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

BATCH_SIZE = 500

T = TypeVar("T")


def in_batches(rows: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    rest = iter(rows)
    while batch := list(islice(rest, size)):
        yield batch


def upsert(model: type[Model], rows: Iterable[Model], unique: list[str], update: list[str]) -> None:
    """Add the rows. Where one with the same `unique` fields is there already, `update` those fields of it."""
    model._default_manager.bulk_create(
        rows, BATCH_SIZE, update_conflicts=True, unique_fields=unique, update_fields=update
    )


def insert_values(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Add rows of numbers, text and None as they are. `bulk_create` prepares each value, at a high cost."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", list(rows))
