"""The form with which staff score: the peers' form, with rubric items and the question's own points."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from peerassess.assignments.items import ItemRubric, in_points, in_tenths
from peerassess.assignments.marks import Mark, plain_mark
from peerassess.assignments.models import MAX_POINTS, Question
from peerassess.courses.models import Membership
from peerassess.fields import MAX_SCORE
from peerassess.refusals import Refused
from peerassess.reviews.staff_scores import Origin, score_to_correct
from peerassess.submissions.models import Answer
from peerassess.web.editing import EditForm
from peerassess.web.item_panel import ItemPanel
from peerassess.web.marking import MarkForm
from peerassess.web.templatetags.interface import score

OUT_OF = forms.DecimalField(min_value=Decimal("0.01"), max_value=MAX_POINTS, decimal_places=2)


class ItemsField(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        """The domain says what is wrong with the id of an item that is not among the choices."""
        return value.isascii() and value.isdigit() and len(value) < 16


class ItemMarkForm(MarkForm):
    """It adds `items`. Its `value` is out of what the page said, in `out_of`, and else out of 10."""

    def __init__(
        self,
        marker: Membership,
        question: Question,
        data: Any = None,
        *,
        items: Sequence[int] = (),
        value: Decimal | None = None,
        **options: Any,
    ) -> None:
        super().__init__(question, data, **options)
        self.rubric, self.held_value = ItemRubric.of(question), value
        self.panel = ItemPanel(marker, self.rubric)
        ticked = [pk for pk in items if pk in self.rubric.items]
        self.fields["items"] = ItemsField(
            label=_("Rubric items"),
            choices=[(pk, item.text) for pk, item in self.rubric.items.items()],
            coerce=int,
            required=False,
            initial=ticked,
        )
        self.out_of = self._shown_out_of() if self.is_bound else question.out_of
        if "value" in self.fields:
            self.fields["value"] = self._value_field(None if ticked else value)

    def ticked(self) -> list[str]:
        return [str(pk) for pk in self["items"].value() or ()]

    def clean(self) -> None:
        items, is_typed = self.cleaned_data.get("items"), self.cleaned_data.get("value") is not None
        if self.errors:
            return
        if items and is_typed:
            self.add_error("value", _("Tick items or type a score, but not both."))
        elif items:
            self._check_items(items)
        elif "value" in self.fields and not is_typed:
            self.add_error("value", _("Tick an item, or type a score."))

    def mark(self) -> Mark:
        data = self.cleaned_data
        if data["items"]:
            levels = [data[choice.field.name] for choice in self.criteria()]
            return self.rubric.mark(levels, data["items"], data["comment"])
        if "value" not in self.fields:
            return super().mark()
        # A score that was left as it was shown does not go through two roundings.
        if self.held_value is not None and data["value"] == self.fields["value"].initial:
            return plain_mark(self.held_value, data["comment"])
        return plain_mark(in_tenths(data["value"], self.out_of), data["comment"])

    def _shown_out_of(self) -> Decimal:
        try:
            return OUT_OF.clean(self.data.get(self.add_prefix("out_of")))
        except forms.ValidationError:
            return MAX_SCORE

    def _value_field(self, value: Decimal | None) -> forms.DecimalField:
        top = {"top": score(self.out_of)}
        label = _("Or type a score from 0 to %(top)s") if self.rubric.items else _("Score from 0 to %(top)s")
        mistake = _("A score must be a number from 0 to %(top)s.") % top
        return forms.DecimalField(
            label=label % top,
            required=not (self.rubric.items or self.add_prefix("items") in self.data),
            min_value=0,
            max_value=self.out_of,
            decimal_places=2,
            initial=None if value is None else in_points(value, self.out_of),
            error_messages=dict.fromkeys(["invalid", "min_value", "max_value"], mistake),
        )

    def _check_items(self, item_ids: list[int]) -> None:
        """Nobody gives a score that they have not seen. The page comes back with the items as they are."""
        try:
            mark = self.mark()
        except Refused as refusal:
            self.add_error(None, f"{refusal} {_('Nothing was saved: look at the score, and save again.')}")
            return
        shown = self.data.get(self.add_prefix("worths"), self.panel.worths).split()
        if any(self.panel.worth_of(self.rubric.items[pk]) not in shown for pk in item_ids):
            tally = self.rubric.tally(mark.levels, mark.items)
            message = _(
                "The items’ points were changed while you had this page open. Your ticks come to "
                "%(earned)s of %(out_of)s. Save again to give that."
            )
            self.add_error(None, message % {"earned": score(tally.earned), "out_of": score(tally.out_of)})


class StaffScoreForm(EditForm, ItemMarkForm):
    """One answer's score. It starts from the score that it would replace, and a stale one undoes nothing."""

    def __init__(self, marker: Membership, answer: Answer, data: Any = None) -> None:
        self.held = held = score_to_correct(marker, answer)
        names = ("levels", "items", "value", "comment") if held else ()
        earlier = {name: getattr(held, name) for name in names}
        ItemMarkForm.__init__(self, marker, answer.question, data, shows_keys=True, **earlier)
        self.fields["is_penalty"] = forms.BooleanField(
            label=_("This is a penalty, as for copying"),
            help_text=_(
                "Your scores show how strict you are, and so can change other students’ grades or "
                "suggested scores. A penalty does not."
            ),
            required=False,
            initial=held is not None and held.origin == Origin.PENALTY,
        )

    def origin(self) -> Origin:
        return Origin.PENALTY if self.cleaned_data["is_penalty"] else Origin.HAND
