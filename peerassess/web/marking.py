"""The rubric as a form. Peers, practice and every staff page score an answer with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import prefetch_related_objects
from django.forms.boundfield import BoundField
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.marks import MAX_COMMENT_LENGTH, Mark, make_mark
from peerassess.assignments.models import Criterion, Level, Question
from peerassess.fields import MAX_SCORE
from peerassess.refusals import Refused

NO_SCORE = _("A score must be a number from 0 to 10.")


def shown_score(sent: str | None) -> Decimal:
    """One that a page showed, and has sent back to be accepted."""
    try:
        return forms.DecimalField(max_digits=4, decimal_places=2).clean(sent)
    except forms.ValidationError:
        raise Refused(NO_SCORE) from None


@dataclass(frozen=True)
class CriterionChoice:
    criterion: Criterion
    field: BoundField

    @property
    def levels(self) -> list[tuple[Level, int]]:
        """Each with the digit that picks it: its points where those are all digits, and else its place."""
        levels = list(self.criterion.levels.all())
        points = [level.points for level in levels]
        if len(set(points)) == len(points) and all(each in range(10) for each in points):
            return [(level, int(level.points)) for level in levels]
        return [(level, place) for place, level in enumerate(levels, 1)]


class MarkForm(forms.Form):
    """Under the prefix `q<question id>`, its fields are `criterion-<id>` or `value`, and `comment`."""

    template_name = "components/mark_form.html"

    comment = forms.CharField(
        label=_("Comment"), required=False, max_length=MAX_COMMENT_LENGTH, widget=forms.Textarea({"rows": 4})
    )

    def __init__(
        self,
        question: Question,
        data: Any = None,
        *,
        levels: Sequence[int] = (),
        value: Decimal | None = None,
        comment: str = "",
        shows_keys: bool = False,
        **options: Any,
    ) -> None:
        options.setdefault("prefix", f"q{question.pk}")
        super().__init__(data, **options)
        self.question, self.shows_keys = question, shows_keys
        prefetch_related_objects([question], "criteria__levels")
        self.fields["comment"].initial = comment
        for criterion in question.criteria.all():
            self.fields[f"criterion-{criterion.pk}"] = forms.TypedChoiceField(
                choices=[(level.pk, level.title) for level in criterion.levels.all()],
                coerce=int,
                initial=next((level.pk for level in criterion.levels.all() if level.pk in levels), None),
                error_messages={
                    "required": _("Choose a level."),
                    "invalid_choice": _("That level does not belong to this rubric."),
                },
            )
        if not question.criteria.all():
            self.fields["value"] = forms.DecimalField(
                label=_("Score from 0 to 10"),
                min_value=0,
                max_value=MAX_SCORE,
                decimal_places=2,
                initial=value,
                error_messages=dict.fromkeys(["invalid", "min_value", "max_value"], NO_SCORE),
            )

    def criteria(self) -> list[CriterionChoice]:
        return [CriterionChoice(each, self[f"criterion-{each.pk}"]) for each in self.question.criteria.all()]

    def mark(self) -> Mark:
        return make_mark(
            self.question,
            levels=[self.cleaned_data[choice.field.name] for choice in self.criteria()],
            value=self.cleaned_data.get("value"),
            comment=self.cleaned_data["comment"],
        )
