"""One change at a time for each question, however many members of staff work on it."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from peerassess.assignments.models import Question
from peerassess.courses.access import refuse_if_archived
from peerassess.groups.models import Workspace
from peerassess.refusals import Conflict, Refused

MAX_ANSWERS = 25_000


def lock_workspace(question: Question) -> Workspace:
    refuse_if_archived(question.assignment.course)
    return Workspace.objects.select_for_update().get_or_create(question=question)[0]


def lock_answers(question: Question, answer_ids: Collection[int], *, even_opaque: bool = False) -> list[int]:
    """The answers that a change is about, each once. Other pages score under the same locks."""
    wanted = list(dict.fromkeys(answer_ids))
    if not wanted:
        raise Refused(_("Choose at least one answer."))
    if len(wanted) > MAX_ANSWERS:
        raise Refused(_("You can change at most %(most)s answers at a time.") % {"most": MAX_ANSWERS})
    lock_workspace(question)
    answers = question.answers.to_grade().filter(pk__in=wanted).select_for_update(of=["self"])
    opacity = list(answers.order_by("pk").values_list("is_opaque", flat=True))
    if len(opacity) < len(wanted):
        raise Conflict(
            _(
                "Some of those answers were withdrawn or reopened, or belong to another question. Reload the "
                "page."
            )
        )
    if any(opacity) and not even_opaque:
        raise Refused(_("An answer with a scan, a picture or no readable text is graded on its own."))
    return wanted
