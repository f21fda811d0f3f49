"""What the parts of an import share: the account of what they change, and writing in batches."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, TypeVar

from django.db.models import Model, TextChoices
from django.utils.translation import gettext_lazy as _

from peerassess.batches import in_batches
from peerassess.lms.formats import FileContents, SkippedRow
from peerassess.lms.transfers.journal import Journal

MOST_LISTED = 100

T = TypeVar("T")
Outcome = Literal["new", "changed", "same"]


class PreviewTopic(TextChoices):
    """Why a preview names someone or something."""

    UNGRADED = "ungraded", _("These students have no grade until each new question has a score")
    MADE_FINAL = "made-final", _("Imported work is final at once, so these students can no longer hand in")
    TEAMS = "teams", _("What the new teams mean for work that has begun")
    LOOKALIKES = "lookalikes", _("New students who may be on the roster already")
    UNMATCHED = "unmatched", _("Rows that match no student on the roster, and give nobody a grade")
    GUESTS = "guests", _("Reviewers and staff who match nobody in the course, and stay off the roster")
    QUESTIONS = "questions", _("New questions")
    STUDENTS = "students", _("New students")
    GROUPINGS = "groupings", _("New sections and teams")
    AUTHORS = "authors", _("Students whose work or scores are added or changed")
    ABSENT = "absent", _("Students who are not in this list, and stay in the course")


WARNINGS = {
    PreviewTopic.UNGRADED,
    PreviewTopic.MADE_FINAL,
    PreviewTopic.TEAMS,
    PreviewTopic.LOOKALIKES,
    PreviewTopic.UNMATCHED,
}


class QuestionMatch(NamedTuple):
    name: str  # in the files
    title: str  # of the question that it goes to; empty if it is left out
    is_new: bool


class ImportChanges:
    """Collected while an import is planned; nothing is written until `batches` is used."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.details: list[str] = []
        self.notes: list[str] = []
        self.names: dict[PreviewTopic, dict[object, str]] = {topic: {} for topic in PreviewTopic}
        self.questions: list[QuestionMatch] = []
        self.journal = Journal()
        self.on_progress: Callable[[float], None] = lambda share: None
        self._counted = hashlib.sha256()
        self._written = 0

    def count(self, what: str, outcome: Outcome, detail: str = "") -> None:
        self.counts[what][outcome] += 1
        self._counted.update(f"{what} {outcome} {detail}\n".encode())
        if detail and len(self.details) < MOST_LISTED:
            self.details.append(detail)

    def name(self, topic: PreviewTopic, name: object, key: object = None) -> None:
        """Once for each `key`, which tells namesakes apart."""
        self.names[topic].setdefault(name if key is None else key, str(name)[:300])

    def total(self, *outcomes: Outcome) -> int:
        return sum(count[outcome] for count in self.counts.values() for outcome in outcomes)

    def fingerprint(self) -> str:
        """Differs between two plans for the same files if they would do different things."""
        named = [
            sorted(names.values()) for topic, names in self.names.items() if topic != PreviewTopic.ABSENT
        ]
        told = self._counted.hexdigest(), named, self.questions, self.notes
        return hashlib.sha256(repr(told).encode()).hexdigest()

    def batches(self, rows: Iterable[T]) -> Iterator[list[T]]:
        """The rows a batch at a time, reporting progress. Pass each counted row through once."""
        for batch in in_batches(rows):
            yield batch
            self.advance(len(batch))

    def create(self, model: type[Model], rows: Iterable[Any], *, are_counted: bool = False) -> None:
        for batch in in_batches(rows):
            model._default_manager.bulk_create(batch)
            self.journal.added(model, (row.pk for row in batch))
            self.advance(len(batch) if are_counted else 0)

    def update(
        self, model: type[Model], rows: Iterable[Any], *fields: str, are_counted: bool = False
    ) -> None:
        for batch in in_batches(rows):
            self.journal.changing(model, [row.pk for row in batch], *fields)
            model._default_manager.bulk_update(batch, fields)
            self.advance(len(batch) if are_counted else 0)

    def advance(self, rows: int) -> None:
        self._written += rows
        self.on_progress(min(self._written / max(self.total("new", "changed"), 1), 1))


def skip(records: FileContents[Any], row: int, reason: str) -> None:
    records.skipped.append(SkippedRow(row, reason))
