"""Adding, changing and ordering an assignment's questions."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.question_files import file_ids_in, refuse_unknown_files
from peerassess.assignments.rubrics import Rubric, rubric_of, set_rubric
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.markup import check_markdown
from peerassess.refusals import Refused, refuse_if_invalid
from peerassess.reviews.asked_comments import prompts_of, set_prompts

# The log says that these changed, but not to what.
LONG_TEXTS = {"prompt", "reference"}


def can_add_question(assignment: Assignment) -> bool:
    return not assignment.submissions.filter(is_imported=False).exists()


@transaction.atomic
def add_question(
    instructor: Membership,
    assignment: Assignment,
    rubric: Rubric = (),
    *,
    comment_prompts: Sequence[str] = (),
    **fields: object,
) -> Question:
    if not can_add_question(assignment):
        raise Refused(_("Students have handed in already, and their work would lack this question."))
    last = assignment.questions.aggregate(last=Max("position", default=-1))["last"]
    question = Question(assignment=assignment, position=last + 1, **fields)
    _store(question)
    set_rubric(question, rubric)
    set_prompts(question, comment_prompts)
    log.record(instructor, gettext_noop("added a question"), about=question.full_title)
    return question


@transaction.atomic
def change_question(
    instructor: Membership,
    question: Question,
    rubric: Rubric | None = None,
    *,
    comment_prompts: Sequence[str] | None = None,
    **fields: object,
) -> Question:
    changed = Question.objects.select_for_update(no_key=True).get(pk=question.pk)
    before, old_rubric = model_to_dict(changed), rubric_of(changed)
    for name, value in fields.items():
        setattr(changed, name, value)
    _store(changed)
    if rubric is not None:
        set_rubric(changed, rubric)
    after = {name: value for name, value in model_to_dict(changed).items() if value != before[name]}
    if after:
        shown = after.keys() - LONG_TEXTS
        texts = [
            str(each.verbose_name) for each in Question._meta.fields if each.name in after.keys() - shown
        ]
        log.record(
            instructor,
            gettext_noop("changed a question"),
            about=" · ".join([changed.full_title, *texts]),
            before={name: before[name] for name in sorted(shown)} or None,
            after={name: after[name] for name in sorted(shown)} or None,
        )
    if rubric_of(changed) != old_rubric:
        log.record(instructor, gettext_noop("changed a rubric"), about=changed.full_title)
    if comment_prompts is not None:
        _change_prompts(instructor, changed, comment_prompts)
    return changed


@transaction.atomic
def move_up(question: Question) -> None:
    questions = list(question.assignment.questions.all())
    place = questions.index(question)
    questions.insert(max(place - 1, 0), questions.pop(place))
    for position, each in enumerate(questions):
        each.position = position
    Question.objects.bulk_update(questions, ["position"])


def _change_prompts(instructor: Membership, question: Question, texts: Sequence[str]) -> None:
    before = prompts_of(question)
    set_prompts(question, texts)
    if prompts_of(question) != before:
        log.record(instructor, gettext_noop("changed the prompts for reviewers"), about=question.full_title)


def _store(question: Question) -> None:
    refuse_if_invalid(question)
    check_markdown(question.prompt)
    check_markdown(question.reference)
    stored = Question.objects.filter(pk=question.pk)
    refuse_unknown_files(question.assignment.course, file_ids_in([question]) - file_ids_in(stored))
    # Files name a question by its title.
    if question.assignment.questions.filter(title=question.title).exclude(pk=question.pk).exists():
        raise Refused(_("Another question is called “%(title)s” already.") % {"title": question.title})
    question.save()
