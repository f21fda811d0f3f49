"""Rating one's teammates."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.teammates.rating import (
    MAX_NOTE_LENGTH,
    Contribution,
    OwnAssessment,
    own_assessment,
    rate_teammates,
)
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page


class TeammatesForm(EditForm, forms.Form):
    note = forms.CharField(
        label=gettext_lazy("Private note to staff"),
        help_text=gettext_lazy("Optional. Say who did what, above all if you rated someone high or low."),
        required=False,
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 4}),
    )

    def __init__(self, data: Any, own: OwnAssessment | None) -> None:
        super().__init__(data, initial={"note": own.note if own else ""})
        self.rated = {f"member-{each.member_id}": each for each in (own.ratings if own else [])}
        for name, each in self.rated.items():
            self.fields[name] = forms.TypedChoiceField(
                label=_("%s (you)") % each.name if each.is_self else each.name,
                choices=Contribution.choices,
                coerce=int,
                initial=each.value,
                widget=forms.RadioSelect,
                error_messages={"required": _("Choose how much they contributed.")},
            )

    @property
    def scales(self) -> list[forms.BoundField]:
        return [self[name] for name in self.rated]

    @property
    def ratings(self) -> dict[int, int]:
        return {each.member_id: self.cleaned_data[name] for name, each in self.rated.items()}


@assignment_page(STUDENTS)
def teammates(request: Request, student: Membership, assignment: Assignment) -> HttpResponse:
    if not assignment.has_teammate_ratings:
        raise Http404
    own = own_assessment(student, assignment)
    form = TeammatesForm(posted(request), own)
    if form.is_valid():
        with refusals_on(form):
            rate_teammates(student, assignment, form.ratings, form.cleaned_data["note"])
            messages.success(request, _("Your ratings are saved."))
            return redirect("teammates", assignment.public_id)
    context = {
        "assignment": assignment,
        "own": own,
        "form": form,
        "has_handed_in": assignment.authorships.filter(member=student).exists(),
    }
    return render(request, "student/teammates.html", context)


urlpatterns = [path("assignments/<slug:assignment_id>/teammates/", teammates, name="teammates")]
