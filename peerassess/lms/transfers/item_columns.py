"""The rubric items that applied to each student, as further columns of an assignment's grades."""

from collections.abc import Iterable, Iterator

from peerassess.assignments.models import Assignment
from peerassess.grades.releasing.pinned import PinnedStaffFeedback
from peerassess.grades.releasing.pinning import pinned_result, staff_feedback_on
from peerassess.submissions.models import Answer


class ItemColumns:
    """One for each question that has had items."""

    def __init__(self, assignment: Assignment, *, released: bool) -> None:
        self.questions = list(assignment.questions.filter(rubric_items__isnull=False).distinct())
        self._cells: dict[tuple[int, int], list[str]] = {}
        if self.questions:
            question_of = dict(
                Answer.objects.filter(question__in=self.questions).values_list("pk", "question")
            )
            for member_id, feedback in _released(assignment) if released else _current(assignment):
                for each in feedback:
                    if each.tally and each.answer_id in question_of:
                        said = "; ".join(
                            f"{item.text} ({item.points.normalize():+f})" for item in each.tally.ticked
                        )
                        self._cells.setdefault((member_id, question_of[each.answer_id]), []).append(said)

    @property
    def header(self) -> list[str]:
        return [f"items: {question}" for question in self.questions]

    def cells(self, member_id: int) -> list[str]:
        """Where several assistants' scores count, a bar stands between their items."""
        return [" | ".join(self._cells.get((member_id, question.pk), ())) for question in self.questions]


def _released(assignment: Assignment) -> Iterator[tuple[int, Iterable[PinnedStaffFeedback]]]:
    for each in assignment.released_grades.current().iterator():
        yield each.member_id, pinned_result(each).feedback


def _current(assignment: Assignment) -> Iterator[tuple[int, Iterable[PinnedStaffFeedback]]]:
    submissions = assignment.submissions.in_pool()
    feedback = staff_feedback_on(submissions.values("pk"))
    for member_id, answer_id in submissions.values_list("authors", "answers"):
        yield member_id, feedback[answer_id]
