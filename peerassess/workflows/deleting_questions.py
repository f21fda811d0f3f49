"""Deleting a question. One that an import added by mistake goes with its answers and their scores."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Question
from peerassess.assignments.question_files import delete_files_of
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.grades.models import Appeal
from peerassess.refusals import Refused
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.comment_words import recount
from peerassess.reviews.models import Comment, Review, Score, StaffScore
from peerassess.runs.control import cancel_run
from peerassess.runs.kept_vectors import delete_vectors_of
from peerassess.runs.models import Run
from peerassess.submissions.models import Answer


@dataclass(frozen=True)
class QuestionContents:
    """What goes with a question."""

    answers: int = 0
    peer_scores: int = 0
    staff_scores: int = 0


def has_students_writing(question: Question) -> bool:
    """Whether anyone has written or attached something to it here, handed in or not."""
    return (
        question.answers.filter(submission__is_imported=False).exists()
        or question.assignment.drafts.filter(texts__has_key=str(question.pk)).exists()
        or question.assignment.kept_texts.filter(texts__has_key=str(question.pk)).exists()
        or question.attachments.exists()
    )


def why_question_stays(question: Question) -> str | None:
    if has_students_writing(question):
        return _("Students have written answers to this question, so it cannot be deleted.")
    if Appeal.objects.filter(answer__question=question).exists():
        return _("A student has appealed their grade for this question, so it cannot be deleted.")
    if question.assignment.published_at and question.assignment.questions.count() == 1:
        return _("A published assignment needs at least one question.")
    return None


def contents_of(question: Question) -> QuestionContents:
    """Refuses if the question cannot be deleted."""
    if reason := why_question_stays(question):
        raise Refused(reason)
    return QuestionContents(
        question.answers.count(),
        Score.objects.filter(answer__question=question).count(),
        StaffScore.objects.filter(answer__question=question).count(),
    )


@transaction.atomic
def delete_question(instructor: Membership, question: Question, seen: QuestionContents | None = None) -> None:
    """A question with imported answers goes only if the instructor has `seen` all that goes with it."""
    contents = contents_of(question)
    if contents.answers and contents != seen:
        message = _(
            "This question has %(answers)s imported answers, %(peer_scores)s peer scores and "
            "%(staff_scores)s staff scores. Confirm that they are to be deleted with it."
        )
        raise Refused(message % vars(contents))
    if contents.answers:
        _delete_answers(instructor, question)
    lost = vars(contents) if contents.answers else None
    log.record(instructor, gettext_noop("deleted a question"), about=question.full_title, before=lost)
    delete_files_of(Question.objects.filter(pk=question.pk), question.assignment.course)
    question.delete()


def _delete_answers(instructor: Membership, question: Question) -> None:
    assignment = question.assignment
    for run in Run.objects.active().filter(assignment=assignment):
        cancel_run(run, by=instructor)
    # Only these lose words. The count of another may outlast an erasure of its comments.
    commented = {
        *Score.objects.filter(answer__question=question).exclude(comment="").values_list("review", flat=True),
        *Comment.objects.filter(answer__question=question, marker=None).values_list("review", flat=True),
    }
    question.answers.all().delete()
    delete_vectors_of(question)
    # Imported work and reviews may have been about this question alone.
    emptied = assignment.reviews.filter(~Exists(Score.objects.filter(review=OuterRef("pk"))))
    emptied = emptied.filter(state=Review.State.FINISHED)
    counted = Counter(emptied.done().values_list("submission", flat=True))
    shift_loads({pk: -count for pk, count in counted.items()})
    emptied.delete()
    for batch in in_batches(commented):
        recount(assignment.reviews.filter(pk__in=batch))
    has_answers = Exists(Answer.objects.filter(submission=OuterRef("pk")))
    assignment.submissions.filter(~has_answers, is_imported=True).delete()
