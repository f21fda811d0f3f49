from typing import Any

from django import template
from django.template.context import RequestContext

from peerassess.grades.releasing.auto_report import obstacles_of, outcome_of
from peerassess.grades.releasing.automatic import why_date_is_too_early
from peerassess.grades.releasing.held_back import count_without_result

register = template.Library()


@register.inclusion_tag("staff/grades/auto_release.html", takes_context=True)
def auto_release_notice(context: RequestContext, *, counts_held: bool = True) -> dict[str, Any]:
    request: Any = context.request
    assignment = request.assignment
    auto = outcome_of(assignment)
    is_planned = assignment.auto_release_at and assignment.is_in_gradebook and auto is None
    held = count_without_result([assignment]) if counts_held and assignment.released_at else {}
    return {
        "request": request,
        "auto": auto,
        "reasons": [each.label for each in obstacles_of(auto)] if auto else [],
        "is_planned": is_planned and not assignment.course.archived_at,
        "too_early": why_date_is_too_early(assignment),
        "held": held.get(assignment.pk),
    }
