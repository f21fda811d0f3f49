"""Rubrics from any course that one teaches, and from no other."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.utils.translation import gettext as _

from peerassess.assignments.items import copy_items
from peerassess.assignments.models import Criterion, Question, RubricItem
from peerassess.assignments.rubrics import rubric_of
from peerassess.courses.models import Membership, Role
from peerassess.refusals import Refused
from peerassess.reviews.item_scores import scores_using
from peerassess.workflows.questions import change_question


def reusable_rubrics(instructor: Membership) -> QuerySet[Question]:
    """The questions that have criteria or items, newest first. Those of archived courses too."""
    taught = Membership.objects.active().filter(user=instructor.user_id, role=Role.INSTRUCTOR)
    has_criteria = Exists(Criterion.objects.filter(question=OuterRef("pk")))
    has_items = Exists(RubricItem.objects.live().filter(question=OuterRef("pk")))
    own = Question.objects.filter(has_criteria | has_items, assignment__course__in=taught.values("course"))
    return own.select_related("assignment__course").defer("prompt", "reference").order_by("-pk")


def reusable_rubric(instructor: Membership, question_id: int) -> Question:
    if found := reusable_rubrics(instructor).filter(pk=question_id).first():
        return found
    raise Refused(_("There is no such rubric in the courses that you teach."))


@transaction.atomic
def reuse_rubric(instructor: Membership, question: Question, source: Question) -> Question:
    """A copy, so that a later change to either leaves the other as it is."""
    changed = change_question(instructor, question, rubric_of(source))
    bring_items(changed, source)
    return changed


def bring_items(question: Question, source: Question) -> None:
    """Unless it has items of its own, which scores may rest on."""
    has_its_own = question.rubric_items.live().exists() or scores_using(question)
    if source.rubric_items.live().exists() and not has_its_own:
        copy_items(source, question)


def with_contents(questions: QuerySet[Question]) -> QuerySet[Question]:
    """With their criteria and levels, and their `live_items`."""
    items = Prefetch("rubric_items", RubricItem.objects.live(), to_attr="live_items")
    return questions.prefetch_related("criteria__levels", items)
