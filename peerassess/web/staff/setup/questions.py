"""An assignment's questions, and the editor for one of them and its rubric."""

from copy import copy

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.rubrics import Rubric, rubric_of
from peerassess.assignments.starters import starter_rubrics
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.reviews.asked_comments import prompts_of
from peerassess.web.editing import SEEN, EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.setup.forms import accepts_field
from peerassess.web.staff.setup.reusing import reused_question
from peerassess.web.staff.setup.rubric_editor import RubricEditor, rubric_fingerprint
from peerassess.workflows import questions
from peerassess.workflows.advice import advice_on
from peerassess.workflows.deleting_questions import contents_of, delete_question, why_question_stays
from peerassess.workflows.reusing_rubrics import bring_items

SEEN_RUBRIC = f"{SEEN}rubric"
RUBRIC_CONFLICT = gettext_lazy(
    "Someone changed the rubric after you opened the page. Open the question in another tab to see theirs,"
    " or save again to replace it with yours."
)


class QuestionForm(EditForm, forms.ModelForm[Question]):
    accepts = accepts_field()
    comment_prompts = forms.CharField(
        label=gettext_lazy("Prompts for reviewers"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy(
            "Optional. One on each line, such as “What is the strongest point?”. Reviewers must answer each."
        ),
    )

    class Meta:
        model = Question
        fields = ["title", "weight", "prompt", "reference", "word_limit"]
        widgets = {"prompt": forms.Textarea({"rows": 6}), "reference": forms.Textarea({"rows": 3})}
        help_texts = {
            "weight": gettext_lazy("How much it counts, compared with the other questions."),
            "prompt": gettext_lazy("Markdown, with $math$ and `code`."),
            "reference": gettext_lazy("Optional. A student sees it only once their own work is final."),
            "word_limit": gettext_lazy(
                "Optional. A student who is over it is warned before handing in, and whoever "
                "grades it is told."
            ),
        }

    def clean_comment_prompts(self) -> list[str]:
        return self.cleaned_data["comment_prompts"].splitlines()


@assignment_page(INSTRUCTORS)
def listing(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    page = page_of(request, assignment.questions.prefetch_related("criteria__levels"))
    can_add = questions.can_add_question(assignment)
    context = {
        "page": page,
        "advice": advice_on(assignment),
        "can_add": can_add and not assignment.course.archived_at,
        # Work that was handed in answers every question.
        "deletable": [each for each in page if can_add and not why_question_stays(each)],
    }
    return render(request, "staff/setup/questions.html", context)


@assignment_page(INSTRUCTORS)
def edit(
    request: Request, instructor: Membership, assignment: Assignment, question_id: int | None = None
) -> HttpResponse:
    question = None if question_id is None else access_question(assignment, question_id)
    stored = rubric_of(question) if question else []
    form, editor = _forms(request, assignment, question)
    seen = request.POST.get(SEEN_RUBRIC, rubric_fingerprint(stored))
    reused = reused_question(request)
    if "edit" in request.POST:
        form = QuestionForm(initial={field.name: field.value() for field in form})
        form.still_seen, editor = request.POST, editor.after(request.POST["edit"])
        if reused and request.POST["edit"].startswith("reuse"):
            editor = RubricEditor.showing(rubric_of(reused))
    elif form.is_bound and not editor.is_valid():
        form.add_error(None, [_("Nothing was saved. %s") % each for each in editor.mistakes()])
    elif form.is_bound:
        rubric = _edited_rubric(form, editor.rubric(), stored, seen)
        if form.is_valid():
            with refusals_on(form), transaction.atomic():
                if question:
                    saved = questions.change_question(instructor, question, rubric, **form.changes)
                else:
                    saved = questions.add_question(instructor, assignment, rubric or [], **form.cleaned_data)
                if reused:
                    bring_items(saved, reused)
                messages.success(request, _("The question is saved."))
                return redirect("staff-setup", assignment.public_id)
        editor, seen = RubricEditor.showing(stored) if rubric is None else editor, rubric_fingerprint(stored)
    if question and question.frozen_at:
        editor.freeze()
    context = {
        "form": form,
        "editor": editor,
        "question": question,
        "starters": starter_rubrics(),
        "seen_rubric": seen,
        "reused": reused,
    }
    return render(request, "staff/setup/question.html", context)


@assignment_page(INSTRUCTORS)
@require_POST
def preview(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    context = {"form": QuestionForm(request.POST), "editor": RubricEditor(request.POST, [])}
    return render(request, "staff/setup/question.html#preview", context)


@assignment_page(INSTRUCTORS)
@require_POST
def move_up(
    request: Request, instructor: Membership, assignment: Assignment, question_id: int
) -> HttpResponse:
    questions.move_up(access_question(assignment, question_id))
    return redirect("staff-setup", assignment.public_id)


@assignment_page(INSTRUCTORS)
def delete(
    request: Request, instructor: Membership, assignment: Assignment, question_id: int
) -> HttpResponse:
    question = access_question(assignment, question_id)
    contents, refusal = None, ""
    try:
        contents = contents_of(question)
    except Refused as error:
        if request.method == "POST":
            raise
        refusal = str(error)
    # The form says what it showed, so that a score given since is not deleted unseen.
    if (
        contents
        and request.method == "POST"
        and (not contents.answers or request.POST.get("seen") == str(contents))
    ):
        delete_question(instructor, question, contents)
        messages.success(request, _("The question is deleted."))
        return redirect("staff-setup", assignment.public_id)
    context = {"question": question, "contents": contents, "refusal": refusal}
    return render(request, "staff/setup/question_delete.html", context)


def _edited_rubric(form: QuestionForm, typed: Rubric, stored: Rubric, seen: str) -> Rubric | None:
    """The rubric counts as one field of an `EditForm`. None if it was left as it was."""
    if rubric_fingerprint(typed) in (seen, rubric_fingerprint(stored)):
        return None
    if seen != rubric_fingerprint(stored):
        form.add_error(None, RUBRIC_CONFLICT)
    return typed


def _forms(
    request: Request, assignment: Assignment, question: Question | None
) -> tuple[QuestionForm, RubricEditor]:
    data = posted(request)
    if question:
        # The form writes into its instance, and the page around it should show what is stored.
        stored = {"accepts": question.accepts, "comment_prompts": "\n".join(prompts_of(question))}
        form = QuestionForm(data, instance=copy(question), initial=stored)
    else:
        title = _("Question %(number)s") % {"number": assignment.questions.count() + 1}
        form = QuestionForm(data, initial={"title": title})
    if data is not None:
        return form, RubricEditor(data, [])
    # The next question of an assignment is usually graded like the last.
    like = question or assignment.questions.last()
    return form, RubricEditor.showing(rubric_of(like) if like else starter_rubrics()["short-answer"].rubric)


SETUP = "assignments/<slug:assignment_id>/setup/"
urlpatterns = [
    path(SETUP, listing, name="staff-setup"),
    path(f"{SETUP}questions/new/", edit, name="staff-setup-question-new"),
    path(f"{SETUP}questions/preview/", preview, name="staff-setup-question-preview"),
    path(f"{SETUP}questions/<int:question_id>/", edit, name="staff-setup-question"),
    path(f"{SETUP}questions/<int:question_id>/up/", move_up, name="staff-setup-question-up"),
    path(f"{SETUP}questions/<int:question_id>/delete/", delete, name="staff-setup-question-delete"),
]
