"""Scores in a question's own points, and rubric items."""

from collections.abc import Iterable
from decimal import Decimal

from django import template
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peerassess.assignments import items
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import ItemChange, Question, RubricItem
from peerassess.fields import MAX_SCORE
from peerassess.grades.releasing.pinned import PinnedAnswer
from peerassess.reviews.models import StaffScore
from peerassess.web.templatetags.interface import score

register = template.Library()


@register.filter
def in_points(value: object, scale: Question | PinnedAnswer) -> object:
    """A score, or a mean of scores, from the scale of 0 to 10."""
    if not scale.out_of or scale.out_of == MAX_SCORE or not isinstance(value, Decimal | float | int):
        return value
    return items.in_points(to_hundredths(value), scale.out_of)


@register.filter
def tally(given: StaffScore, question: Question) -> items.ItemTally | None:
    return items.ItemRubric.of(question).tally_of(given.levels, given.items) if given.items else None


@register.filter
def ids(ticked: Iterable[RubricItem]) -> list[int]:
    return [item.pk for item in ticked]


@register.filter
def signed(points: Decimal) -> str:
    return ("+" if points > 0 else "−" if points < 0 else "") + score(abs(points))


@register.filter
def what_changed(change: ItemChange) -> str:
    before, after, said = change.before, change.after, []
    if "is_deleted" in after:
        done = _("Deleted “%(item)s”.") if after["is_deleted"] else _("Brought back “%(item)s”.")
        said.append(done % {"item": change.item})
    if "text" in after:
        said.append(_("Reworded “%(old)s” as “%(new)s”.") % {"old": before["text"], "new": after["text"]})
    if "points" in after:
        old, new = (Decimal(side["points"]) for side in (before, after))
        if change.item:
            facts = {"item": change.item, "old": signed(old), "new": signed(new)}
            said.append(_("Changed “%(item)s” from %(old)s to %(new)s.") % facts)
        else:
            facts = {"old": score(old), "new": score(new)}
            said.append(_("Changed the question from %(old)s to %(new)s points.") % facts)
    if "items_start" in after:
        from_zero = after["items_start"] == Question.Start.ZERO
        said.append(
            _("Made scores start from zero.") if from_zero else _("Made scores start from full marks.")
        )
    return " ".join(said)


@register.filter
def scores_reached(change: ItemChange) -> str:
    if not change.scores:
        return _("No score was affected.")
    said = ngettext("%(count)s score changed.", "%(count)s scores changed.", change.scores)
    if change.moved < change.scores and change.after.keys() != {"text"}:
        kept = change.scores - change.moved
        said += " " + ngettext(
            "%(kept)s of them kept its points.", "%(kept)s of them kept their points.", kept
        )
    return said % {"count": change.scores, "kept": change.scores - change.moved}
