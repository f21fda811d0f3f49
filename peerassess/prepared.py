"""Queries whose SQL is built once, for the requests that a whole class sends on deadline night.

Building the SQL of a look-up by index takes the ORM longer than running it takes the database.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet, Value

Row = TypeVar("Row", bound=Model)


class Prepared(Generic[Row]):
    """Decorates a function that makes a queryset of one model, without `select_related` or annotations.

    The function gets placeholders, so it cannot branch on its arguments. An argument of None equals nothing.
    It is called once, so the current time must be an argument too.
    """

    def __init__(self, build: Callable[..., QuerySet[Row]]) -> None:
        self._build = build
        self._by_vendor: dict[str, _Statement[Row]] = {}

    def all(self, *arguments: object) -> list[Row]:
        if connection.vendor not in self._by_vendor:
            placeholders = (Value(_Argument(position)) for position in range(len(arguments)))
            self._by_vendor[connection.vendor] = _Statement(self._build(*placeholders))
        return self._by_vendor[connection.vendor].run(arguments)

    def first(self, *arguments: object) -> Row | None:
        return next(iter(self.all(*arguments)), None)


@dataclass(frozen=True)
class _Argument:
    position: int


class _Statement(Generic[Row]):
    def __init__(self, rows: QuerySet[Row]) -> None:
        self.model = rows.model
        self.compiler: Any = rows.query.get_compiler(connection=connection)
        self.sql, self.parameters = self.compiler.as_sql()
        self.fields = [column.target.attname for column, *_ in self.compiler.select]

    def run(self, arguments: Sequence[object]) -> list[Row]:
        given = [connection.ops.adapt_unknown_value(each) for each in arguments]
        values = [given[each.position] if isinstance(each, _Argument) else each for each in self.parameters]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, values)
            rows = self.compiler.results_iter([cursor.fetchall()])
        return [self.model.from_db(connection.alias, self.fields, row) for row in rows]
