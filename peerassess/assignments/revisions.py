"""The assignments that one revises, and which of their questions stands behind each of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from peerassess.assignments.models import Assignment


@dataclass(frozen=True)
class EarlierRound:
    assignment: Assignment
    questions: dict[int, int]  # The id of its question, by that of the revision's.


def earlier_rounds(revision: Assignment) -> Iterator[EarlierRound]:
    """The latest first. Each is read only when it is asked for."""
    later, questions = revision, None
    while earlier := later.revises:
        earlier.course = revision.course
        step = _matching_questions(later, earlier)
        questions = (
            step if questions is None else {pk: step[to] for pk, to in questions.items() if to in step}
        )
        yield EarlierRound(earlier, questions)
        later = earlier


def _matching_questions(later: Assignment, earlier: Assignment) -> dict[int, int]:
    """A question that was added to both afterwards is known by its title."""
    rows = list(later.questions.values_list("pk", "revises", "title"))
    linked = {pk: revises for pk, revises, _title in rows if revises}
    if len(linked) == len(rows):
        return linked
    free = dict(earlier.questions.exclude(pk__in=linked.values()).values_list("title", "pk"))
    return {pk: free[title] for pk, _revises, title in rows if title in free} | linked
