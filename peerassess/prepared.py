"""Queries whose SQL is built once, for the requests that a whole class sends on deadline night.

Building the SQL of a look-up by index takes the ORM longer than running it takes the database.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet, Value
from django.db.models.query import get_related_populators

Row = TypeVar("Row", bound=Model)


class Prepared(Generic[Row]):
    """Decorates a function that makes a queryset of instances, without prefetching or annotations.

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
    """What iterating over a queryset does, with all that does not depend on the arguments done once."""

    def __init__(self, rows: QuerySet[Row]) -> None:
        self.model = rows.model
        self.compiler: Any = rows.query.get_compiler(connection=connection)
        self.sql, self.parameters = self.compiler.as_sql()
        selected, layout = self.compiler.select, self.compiler.klass_info
        self.converters = self.compiler.get_converters([column for column, *_ in selected])
        self.fields = [selected[at][0].target.attname for at in layout["select_fields"]]
        self.related = get_related_populators(layout, selected, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def run(self, arguments: Sequence[object]) -> list[Row]:
        given = [connection.ops.adapt_unknown_value(each) for each in arguments]
        values = [given[each.position] if isinstance(each, _Argument) else each for each in self.parameters]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, values)
            rows = cursor.fetchall()
        return [self._instance(row) for row in self.compiler.apply_converters(rows, self.converters)]

    def _instance(self, row: Sequence[object]) -> Row:
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.fields, row[: len(self.fields)])
        for relation in self.related:
            relation.populate(row, instance)
        return instance
