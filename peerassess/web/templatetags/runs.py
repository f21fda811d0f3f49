"""How runs and their figures are written."""

from datetime import timedelta

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peerassess.runs.models import Run

register = template.Library()

TONES: dict[str, str] = {Run.State.RUNNING: "info", Run.State.FINISHED: "success", Run.State.FAILED: "error"}
METHODS = {
    "consensus": gettext_lazy("Consensus"),
    "factorization": gettext_lazy("Factorization"),
    "factorization-no-words": gettext_lazy("Factorization without words"),
    "mean": gettext_lazy("Mean"),
    "median": gettext_lazy("Median"),
}


@register.simple_tag
def run_badge(run: Run) -> str:
    return format_html('<span class="badge {}">{}</span>', TONES.get(run.state, ""), run.get_state_display())


@register.filter
def method_name(method: str) -> str:
    return str(METHODS.get(method, method))


@register.filter
def duration(span: timedelta | None) -> str:
    if span is None:
        return ""
    minutes, seconds = divmod(max(1, round(span.total_seconds())), 60)
    pattern = _("%(minutes)s min %(seconds)s s") if minutes else _("%(seconds)s s")
    return pattern % {"minutes": minutes, "seconds": seconds}


@register.filter
def of_ten(points: float) -> str:
    """A place on the scale from 0 to 10, as an SVG length."""
    return f"{10 * points:.1f}%"
