"""Copying set-ups to a new term. People, their work and their grades stay behind."""

from collections.abc import Iterable
from datetime import date, timedelta

from django.db import transaction
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from peerassess.accounts.models import User
from peerassess.assignments.deadlines import days_later
from peerassess.assignments.items import copy_items
from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.question_files import with_files_in
from peerassess.assignments.rubrics import rubric_of
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.lifecycle import create_course
from peerassess.courses.models import Course, Membership
from peerassess.refusals import Refused
from peerassess.reviews.asked_comments import prompts_of
from peerassess.reviews.practice import copy_examples
from peerassess.workflows.questions import add_question
from peerassess.workflows.setup import create_assignment

DATES = ["opens_at", "submit_by", "review_by", "late_until", "auto_release_at"]
LEFT_BEHIND = ["id", "course", "published_at", "released_at", "created_at", "same_reviewers"]
USUAL_DAYS = 7  # To hand in, and then to review.
MAX_SHIFT_DAYS = 50 * 365


def days_until(assignment: Assignment, opening_day: date) -> int:
    days = (opening_day - assignment.opens_at.astimezone(assignment.course.zone).date()).days
    if abs(days) > MAX_SHIFT_DAYS:
        raise Refused(_("That date is more than fifty years away. Check its year."))
    return days


@transaction.atomic
def copy_assignment(
    instructor: Membership, original: Assignment, *, title: str, days: int, **changes: object
) -> Assignment:
    """A draft in the instructor's course, with every date `days` later at the same time of day."""
    refuse_if_archived(instructor.course)
    settings = model_to_dict(original, exclude=LEFT_BEHIND)
    settings["title"] = title
    if _has_token_dates(original):
        settings["submit_by"] = days_later(original.opens_at, USUAL_DAYS, original.course)
        settings["review_by"] = original.review_by and days_later(
            original.opens_at, 2 * USUAL_DAYS, original.course
        )
        settings["late_until"] = settings["auto_release_at"] = None
    for name in DATES:
        if settings[name]:
            shifted = days_later(settings[name], days, original.course).astimezone(original.course.zone)
            settings[name] = shifted.replace(tzinfo=instructor.course.zone)
    # The original's deadlines may have moved past its release date. The copy's set-up then warns of that too.
    release_date = settings.pop("auto_release_at")
    copy = create_assignment(instructor, **settings | changes)
    if "auto_release_at" not in changes:
        copy.auto_release_at = release_date
        copy.save(update_fields=["auto_release_at"])
    for question in original.questions.all():
        fields = model_to_dict(question, exclude=["id", "assignment", "position", "frozen_at"])
        fields["comment_prompts"] = prompts_of(question)
        for name in ("prompt", "reference"):
            fields[name] = with_files_in(copy.course, fields[name], original.course)
        added = add_question(instructor, copy, rubric_of(question), **fields)
        copy_examples(question, added)
        copy_items(question, added)
    return copy


def link_revision(
    revision: Assignment,
    first: Assignment,
    questions: Iterable[tuple[Question, Question]],
    same_reviewers: bool,
) -> None:
    """`questions` are the revision's, each with the first's that it revises."""
    revision.revises, revision.same_reviewers = first, same_reviewers
    revision.save(update_fields=["revises", "same_reviewers"])
    for question, revised in questions:
        Question.objects.filter(pk=question.pk).update(revises=revised)


def link_copies(copies: dict[Assignment, Assignment]) -> None:
    """By original. The copy of a revision revises the copy of its first."""
    questions = {
        original: copy
        for each in copies
        for original, copy in zip(each.questions.all(), copies[each].questions.all(), strict=True)
    }
    for original, copy in copies.items():
        if first := original.revises:
            pairs = [
                (questions[each], questions[each.revises])
                for each in original.questions.all()
                if each.revises
            ]
            link_revision(copy, copies[first], pairs, original.same_reviewers)


def _has_token_dates(assignment: Assignment) -> bool:
    """An assignment that an import made was open for a minute, only so that it has dates."""
    is_a_minute = assignment.submit_by - assignment.opens_at == timedelta(minutes=1)
    return is_a_minute and assignment.submissions.filter(is_imported=True).exists()


@transaction.atomic
def copy_course(user: User, original: Course, *, name: str, term: str, first_day: date) -> Course:
    """The first assignment opens on `first_day`, and the others keep their distance from it."""
    instructor = create_course(user, name=name, term=term, time_zone=original.time_zone)
    assignments = list(original.assignments.order_by("opens_at", "pk"))
    days = days_until(assignments[0], first_day) if assignments else 0
    link_copies(
        {each: copy_assignment(instructor, each, title=each.title, days=days) for each in assignments}
    )
    return instructor.course
