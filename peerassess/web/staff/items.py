"""Making and changing a question's rubric items: on pages of their own, or from within a score form.

A score form's script asks as htmx does, and gets only the part that it shows.
"""

import re
from copy import copy
from decimal import Decimal
from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peerassess.assignments.access import access_item, access_item_change, access_question
from peerassess.assignments.items import ItemRubric, proposed_points
from peerassess.assignments.models import Assignment, ItemChange, Question, RubricItem
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.reviews.item_scores import scores_using, uses_by_item
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.item_panel import ItemPanel
from peerassess.web.rules import Request, assignment_page
from peerassess.web.templatetags.items import scores_reached, what_changed
from peerassess.workflows import item_changes

CHANGES_SHOWN = 20
# A number without a sign is taken for words, as in "2 errors", unless it is 0.
ITEM_LINE = re.compile(r"(?:(?P<sign>[-+−–])\s*(?P<number>\d*[.,]?\d+)|0)[\s:]+(?P<text>\S.*)", re.ASCII)


class ItemLineForm(forms.Form):
    line = forms.CharField(
        label=gettext_lazy("Add an item"),
        help_text=gettext_lazy(
            "Its points and then its text, such as “−1 omits ductility” or “+2 names a cause”."
        ),
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def clean_line(self) -> tuple[str, Decimal]:
        found = ITEM_LINE.fullmatch(" ".join(self.cleaned_data["line"].split()))
        if not found:
            raise forms.ValidationError(_("Write the points with their sign, then the text: −1 no units."))
        points = Decimal((found["number"] or "0").replace(",", "."))
        return found["text"], points if found["sign"] == "+" else 0 - points


class ItemForm(EditForm, forms.ModelForm[RubricItem]):
    class Meta:
        model = RubricItem
        fields = ["points", "text"]
        help_texts = {
            "points": gettext_lazy("With a minus sign to take points off."),
            "text": gettext_lazy("Students read it with their grade."),
        }


class QuestionPointsForm(EditForm, forms.ModelForm[Question]):
    class Meta:
        model = Question
        fields = ["points", "items_start"]
        labels = {"points": gettext_lazy("Points for this question")}
        widgets = {"items_start": forms.RadioSelect}

    def __init__(self, question: Question, data: Any) -> None:
        super().__init__(data, instance=copy(question), initial={"points": proposed_points(question)})
        self.fields["points"].required = True
        if question.criteria.exists():  # Then a score starts from its levels.
            del self.fields["items_start"]


@assignment_page(STAFF)
def items_page(request: Request, staff: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    question, form = access_question(assignment, question_id), ItemLineForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            item_changes.add_item(staff, question, *form.cleaned_data["line"])
            return _to_items(question)
    panel = ItemPanel(staff, ItemRubric.of(question))
    uses = uses_by_item(question)
    changes = question.item_changes.select_related("actor", "item")[:CHANGES_SHOWN]
    context = {
        "question": question,
        "form": form,
        "panel": panel,
        "rows": [(item, uses[pk]) for pk, item in panel.rubric.items.items()],
        "changes": [(each, item_changes.can_undo(each, each.item or question)) for each in changes],
    }
    return render(request, "staff/items/list.html", context)


@assignment_page(STAFF)
def item_list(request: Request, staff: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    """What a score form lists, unless that is as it was `shown`. A post adds an item first."""
    question, added = access_question(assignment, question_id), None
    if request.method == "POST":
        form = ItemLineForm(request.POST)
        if not form.is_valid():
            raise Refused(str(form.errors["line"][0]))
        added = item_changes.add_item(staff, question, *form.cleaned_data["line"])
        question.refresh_from_db()
    panel = ItemPanel(staff, ItemRubric.of(question))
    if request.GET.get("shown") == panel.digest:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, "components/items.html#list", {"panel": panel, "added": added})


@assignment_page(STAFF)
def edit_item(
    request: Request, staff: Membership, assignment: Assignment, question_id: int, item_id: int
) -> HttpResponse:
    question = access_question(assignment, question_id)
    item = access_item(question, item_id)
    if "delete" in request.POST:
        return _changed(request, question, item_changes.delete_item(staff, item))
    form = ItemForm(posted(request), instance=copy(item))
    if form.is_valid():
        with refusals_on(form):
            return _changed(request, question, item_changes.change_item(staff, item, **form.changes))
    return _editor(request, question, form, item)


@assignment_page(STAFF)
def edit_points(
    request: Request, staff: Membership, assignment: Assignment, question_id: int
) -> HttpResponse:
    question = access_question(assignment, question_id)
    form = QuestionPointsForm(question, posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _changed(request, question, item_changes.change_points(staff, question, **form.changes))
    return _editor(request, question, form)


@assignment_page(STAFF)
@require_POST
def undo_change(
    request: Request, staff: Membership, assignment: Assignment, question_id: int, change_id: int
) -> HttpResponse:
    question = access_question(assignment, question_id)
    return _changed(
        request, question, item_changes.undo_change(staff, access_item_change(question, change_id))
    )


def _editor(
    request: Request, question: Question, form: forms.BaseForm, item: RubricItem | None = None
) -> HttpResponse:
    use = item_changes.use_of(scores_using(question, item.pk if item else None))
    context = {
        "question": question,
        "item": item,
        "form": form,
        "use": use,
        "is_allowed": use.is_open_to(request.member),
    }
    return render(request, "staff/items/edit.html" + ("#editor" if request.htmx else ""), context)


def _changed(request: Request, question: Question, change: ItemChange | None) -> HttpResponse:
    if request.htmx:  # The list in the score form tells of it.
        return HttpResponse(
            status=HTTPStatus.NO_CONTENT, headers={"Scores-Moved": change.moved if change else 0}
        )
    if change:
        messages.success(request, f"{what_changed(change)} {scores_reached(change)}")
    return _to_items(question)


def _to_items(question: Question) -> HttpResponse:
    return redirect("staff-groups-items", question.assignment.public_id, question.pk)


ITEMS = "assignments/<slug:assignment_id>/groups/<int:question_id>/items/"
urlpatterns = [
    path(ITEMS, items_page, name="staff-groups-items"),
    path(f"{ITEMS}list/", item_list, name="staff-groups-items-list"),
    path(f"{ITEMS}points/", edit_points, name="staff-groups-items-points"),
    path(f"{ITEMS}<int:item_id>/", edit_item, name="staff-groups-items-edit"),
    path(f"{ITEMS}changes/<int:change_id>/undo/", undo_change, name="staff-groups-items-undo"),
]
