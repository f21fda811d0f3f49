"""Practice on examples that staff have scored. Nothing here reaches a grade."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.marks import Mark, freeze_rubrics, make_mark
from peerassess.assignments.models import Assignment, Level, Question
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.markup import check_markdown, checked_text
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.barriers import Barrier, barrier, begin_reviewing
from peerassess.reviews.models import Example, PracticeReview
from peerassess.submissions.models import MAX_ANSWER_LENGTH

MAX_EXAMPLES = 20


def examples_of(assignment: Assignment) -> QuerySet[Example]:
    examples = Example.objects.filter(question__assignment=assignment).select_related("question")
    return examples.order_by("question__position", "question_id", "pk")


def examples_to_practise(assignment: Assignment) -> QuerySet[Example]:
    """Practice is in scoring, so a round without grades has none."""
    return Example.objects.none() if assignment.is_feedback_only else examples_of(assignment)


def untried_examples(member: Membership, assignment: Assignment) -> QuerySet[Example]:
    return examples_to_practise(assignment).exclude(attempts__member=member)


def readable_examples(member: Membership, assignment: Assignment) -> QuerySet[Example]:
    """An example is an answer to the question, so it is kept back like any other."""
    examples, closed = examples_to_practise(assignment), barrier(member, assignment)
    if closed == Barrier.OWN_WORK_OPEN:
        return examples.none()
    return examples.filter(attempts__member=member) if closed else examples


def must_practise(member: Membership, assignment: Assignment) -> bool:
    """Required practice has to be tried, not passed: its point is to see the staff's reasons."""
    required = assignment.practice == Assignment.Practice.REQUIRED
    return required and untried_examples(member, assignment).exists()


@transaction.atomic
def save_example(instructor: Membership, example: Example, text: str, mark: Mark) -> Example:
    if example.pk is None and examples_of(example.question.assignment).count() >= MAX_EXAMPLES:
        raise Refused(_("An assignment may have at most %(limit)s examples.") % {"limit": MAX_EXAMPLES})
    if not (text := checked_text(text, MAX_ANSWER_LENGTH)).strip():
        raise Refused(_("An example needs an answer."))
    check_markdown(text)
    if not mark.comment:
        raise Refused(_("Give the reasons for your score: they are what students learn from."))
    example.text, example.value, example.comment = text, mark.value, mark.comment
    example.levels = list(mark.levels)
    added, changed = gettext_noop("added a practice example"), gettext_noop("changed a practice example")
    log.record(instructor, changed if example.pk else added, about=example.question.full_title)
    example.save()
    return example


@transaction.atomic
def delete_example(instructor: Membership, example: Example) -> None:
    """Students' practice on it goes with it."""
    log.record(instructor, gettext_noop("deleted a practice example"), about=example.question.full_title)
    example.delete()


def staff_mark(example: Example) -> Mark | None:
    """By the rubric as it is now. None if the rubric has changed so that the example must be scored again."""
    try:
        return make_mark(
            example.question, levels=example.levels, value=example.value, comment=example.comment
        )
    except Refused:
        return None


def practise(member: Membership, assignment: Assignment, example: Example, mark: Mark) -> PracticeReview:
    begin_reviewing(member, assignment)
    with transaction.atomic():
        freeze_rubrics([example.question])
        attempt, is_new = PracticeReview.objects.get_or_create(
            example=example,
            member=member,
            defaults={"value": mark.value, "levels": list(mark.levels), "comment": mark.comment},
        )
    if not is_new:
        raise Conflict(_("You have already practised on this example."))
    return attempt


def copy_examples(question: Question, copy: Question) -> None:
    """For a copy of a question, whose rubric has the same levels in the same order."""

    def levels(of: Question) -> list[int]:
        ordered = Level.objects.order_by("criterion__position", "criterion_id", "points", "pk")
        return list(ordered.filter(criterion__question=of).values_list("pk", flat=True))

    if examples := list(question.examples.values("text", "value", "levels", "comment")):
        copied = dict(zip(levels(question), levels(copy), strict=True))
        for fields in examples:
            fields["levels"] = [copied[pk] for pk in fields["levels"] if pk in copied]
            copy.examples.create(**fields)
