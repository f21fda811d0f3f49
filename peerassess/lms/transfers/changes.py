"""What the parts of an import share: the count of what they change, and writing in batches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Literal, TypeVar

from django.db.models import Model

from peerassess.lms import Records, Skipped

BATCH = 500
MOST_LISTED = 100

T = TypeVar("T")
Outcome = Literal["new", "changed", "same"]


class Changes:
    """Collected while an import is planned; nothing is written until `batches` is used."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.details: list[str] = []
        self.notes: list[str] = []
        self.on_progress: Callable[[float], None] = lambda share: None
        self._written = 0

    def count(self, what: str, outcome: Outcome, detail: str = "") -> None:
        self.counts[what][outcome] += 1
        if detail and len(self.details) < MOST_LISTED:
            self.details.append(detail)

    def total(self, *outcomes: Outcome) -> int:
        return sum(count[outcome] for count in self.counts.values() for outcome in outcomes)

    def batches(self, rows: Iterable[T]) -> Iterator[list[T]]:
        """The rows a batch at a time, reporting progress. Pass each counted row through once."""
        for batch in in_batches(rows):
            yield batch
            self.advance(len(batch))

    def create(self, model: type[Model], rows: Iterable[Any]) -> None:
        """Insert rows that are not counted, and show that work goes on."""
        for batch in in_batches(rows):
            model._default_manager.bulk_create(batch)
            self.advance(0)

    def advance(self, rows: int) -> None:
        self._written += rows
        self.on_progress(min(self._written / max(self.total("new", "changed"), 1), 1))


def in_batches(rows: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(rows)
    while batch := list(islice(rest, BATCH)):
        yield batch


def skip(records: Records[Any], row: int, reason: str) -> None:
    records.skipped.append(Skipped(row, reason))
