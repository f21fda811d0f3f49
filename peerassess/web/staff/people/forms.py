from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from peerassess.courses.models import Membership, Role
from peerassess.courses.teams import MAX_TEAM_SIZE
from peerassess.refusals import Refused
from peerassess.web.editing import EditForm


class PersonForm(EditForm, forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        help_text=_("Assistants read and score work. Only instructors change the set-up and release grades."),
    )
    email = forms.EmailField(label=_("E-mail address"), max_length=254, required=False)
    login = forms.CharField(label=_("Institution login"), max_length=200, required=False)
    student_id = forms.CharField(label=_("Student number"), max_length=100, required=False)
    section = forms.CharField(
        label=_("Section"), max_length=200, required=False, widget=forms.TextInput({"list": "sections"})
    )
    team = forms.CharField(
        label=_("Team"), max_length=200, required=False, widget=forms.TextInput({"list": "teams"})
    )

    @classmethod
    def of(cls, member: Membership, data: Any) -> "PersonForm":
        return cls(data, initial={name: str(getattr(member, name) or "") for name in cls.base_fields})


class DrawTeamsForm(forms.Form):
    size = forms.IntegerField(label=_("Students in a team"), min_value=2, max_value=MAX_TEAM_SIZE, initial=3)


def ticked(request: HttpRequest, people: QuerySet[Membership], name: str = "member") -> QuerySet[Membership]:
    try:
        return forms.ModelMultipleChoiceField(people).clean(request.POST.getlist(name))
    except (forms.ValidationError, OverflowError):
        raise Refused(
            _("Tick the people first. If you did, the list has changed in the meantime, so check it again.")
        ) from None
