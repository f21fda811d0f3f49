"""A rubric as nested forms. Adding or removing a row shows the same page again, with nothing saved yet."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Criterion, Level
from peerassess.assignments.rubrics import MAX_CRITERIA, MAX_LEVELS, CriterionSpec, LevelSpec, Rubric
from peerassess.assignments.starters import starter_rubrics
from peerassess.web.editing import fingerprint

# Criteria as they are typed, valid or not, each with its "levels".
Typed = list[dict[str, Any]]


class CriterionForm(forms.ModelForm[Criterion]):
    class Meta:
        model = Criterion
        fields = ["title", "weight"]


class LevelForm(forms.ModelForm[Level]):
    class Meta:
        model = Level
        fields = ["title", "description", "points"]
        widgets = {"description": forms.Textarea({"rows": 1})}
        labels = {"description": _("Describe an answer at this level")}


CriterionForms = forms.formset_factory(
    CriterionForm, extra=0, max_num=MAX_CRITERIA, absolute_max=MAX_CRITERIA
)
LevelForms = forms.formset_factory(LevelForm, extra=0, max_num=MAX_LEVELS, absolute_max=MAX_LEVELS)


class RubricEditor:
    def __init__(self, data: QueryDict | None, initial: Typed) -> None:
        self.criteria = CriterionForms(data, initial=initial, prefix="criteria")
        self.rows = [
            (form, LevelForms(data, initial=form.initial.get("levels"), prefix=f"{form.prefix}-levels"))
            for form in self.criteria
        ]

    @classmethod
    def showing(cls, rubric: Rubric) -> "RubricEditor":
        return cls(None, [asdict(criterion) for criterion in rubric])

    def is_valid(self) -> bool:
        return all([self.criteria.is_valid(), *(levels.is_valid() for _form, levels in self.rows)])

    def mistakes(self) -> Iterator[str]:
        """With their places, for the top of the page: the rubric itself is out of view."""
        yield from map(str, self.criteria.non_form_errors())
        for number, (criterion, levels) in enumerate(self.rows, 1):
            place = _("Criterion %d") % number
            yield from (f"{place}: {error}" for error in levels.non_form_errors())
            yield from _mistakes(place, criterion)
            for rank, level in enumerate(levels, 1):
                yield from _mistakes(
                    _("%(criterion)s, level %(rank)d") % {"criterion": place, "rank": rank}, level
                )

    def rubric(self) -> Rubric:
        return [
            CriterionSpec(
                levels=[LevelSpec(**level.cleaned_data) for level in levels if level.cleaned_data],
                **form.cleaned_data,
            )
            for form, levels in self.rows
            if form.cleaned_data
        ]

    def typed(self) -> Typed:
        return [
            _values(form) | {"levels": [_values(level) for level in levels]} for form, levels in self.rows
        ]

    def after(self, edit: str) -> "RubricEditor":
        """The editor once a button such as "remove-level 0 2" has been pressed."""
        typed = self.typed()
        places = {str(place): criterion for place, criterion in enumerate(typed)}
        match edit.split():
            case ["start-from", name] if name in starter_rubrics():
                return self.showing(starter_rubrics()[name].rubric)
            case ["add-criterion"]:
                like = typed[-1]["levels"] if typed else [{"points": points} for points in range(3)]
                typed.append({"weight": 1, "levels": [level | {"description": ""} for level in like]})
            case ["remove-criterion", place] if place in places:
                del typed[int(place)]
            case ["add-level", place] if place in places:
                places[place]["levels"].append({"points": len(places[place]["levels"])})
            case ["remove-level", place, unwanted] if place in places:
                levels = enumerate(places[place]["levels"])
                places[place]["levels"] = [level for index, level in levels if str(index) != unwanted]
        return RubricEditor(None, typed)

    def freeze(self) -> None:
        for form, levels in self.rows:
            for field in (form.fields["weight"], *(level.fields["points"] for level in levels)):
                field.widget.attrs["readonly"] = True


def rubric_fingerprint(rubric: Rubric) -> str:
    texts = []
    for criterion in rubric:
        texts += [criterion.title, f"{criterion.weight:.2f}"]
        for level in sorted(criterion.levels, key=lambda each: each.points):
            texts += [level.title, level.description, f"{level.points:.2f}"]
    return fingerprint("".join(map(fingerprint, texts)))


def _mistakes(place: str, form: forms.BaseForm) -> Iterator[str]:
    yield from (f"{place}: {error}" for error in form.non_field_errors())
    yield from (f"{place}, “{field.label}”: {error}" for field in form for error in field.errors)


def _values(form: forms.BaseForm) -> dict[str, Any]:
    return {field.name: field.value() for field in form}
