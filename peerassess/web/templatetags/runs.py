"""How runs and their figures are written."""

from datetime import timedelta

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peerassess.runs.models import Run
from peerassess.web.templatetags.interface import tone

register = template.Library()

METHODS = {
    "consensus": gettext_lazy("Consensus"),
    "factorization": gettext_lazy("Factorization"),
    "factorization-no-words": gettext_lazy("Factorization without words"),
    "mean": gettext_lazy("Mean"),
    "median": gettext_lazy("Median"),
}
FINDINGS = {
    "preferences": gettext_lazy("Preferences between answers"),
    "dimensions": gettext_lazy("Dimensions"),
    "schedule_speed": gettext_lazy("Speed of the learning schedule"),
    "held_out_auc": gettext_lazy("AUC on held-out preferences"),
    "factorization_epochs": gettext_lazy("Epochs of the factorization"),
    "factorization_converged": gettext_lazy("The factorization converged"),
    "questions_together": gettext_lazy("Questions graded together"),
    "model_sweeps": gettext_lazy("Sweeps of the reviewers' model"),
    "model_converged": gettext_lazy("The reviewers' model converged"),
    "quality_sd": gettext_lazy("Spread of the answers' quality"),
    "leniency_sd": gettext_lazy("Spread of the reviewers' leniency"),
    "noise_sd": gettext_lazy("Noise in one score"),
    "wariness": gettext_lazy("Weight of the wary reading"),
    "staff_scores": gettext_lazy("Staff scores used to calibrate grades"),
    "staff_shift": gettext_lazy("Shift to the staff's scale"),
    "staff_slope": gettext_lazy("Slope of the staff's scale"),
    "staff_move": gettext_lazy("Points by which staff scores moved other grades"),
    "shift_margin": gettext_lazy("Margin of the whole class's shift"),
}


@register.simple_tag
def run_badge(run: Run) -> str:
    return format_html('<span class="badge {}">{}</span>', tone(run.state), run.get_state_display())


@register.filter
def method_name(method: str) -> str:
    return str(METHODS.get(method, method))


@register.filter
def findings(parameters: dict[str, object]) -> list[tuple[str, object]]:
    """A fit's parameters with their labels, in our order: PostgreSQL does not keep theirs."""
    names = dict.fromkeys([*FINDINGS, *parameters])
    return [(str(FINDINGS.get(name, name)), parameters[name]) for name in names if name in parameters]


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
