from typing import Any

from django import template
from django.template.context import RequestContext
from django.utils.translation import gettext as _

from peerassess.web.rules import Request
from peerassess.web.tabs import Tab, assignment_tabs, course_tabs, current_tab

register = template.Library()


@register.inclusion_tag("staff/tabs.html", takes_context=True)
def course_navigation(context: RequestContext) -> dict[str, Any]:
    request: Request = context["request"]
    tabs = course_tabs(request.member)
    return {"label": _("Course"), "id": request.member.course.public_id, **_shown(request, tabs)}


@register.inclusion_tag("staff/tabs.html", takes_context=True)
def assignment_navigation(context: RequestContext) -> dict[str, Any]:
    request: Request = context["request"]
    tabs = assignment_tabs(request.member, request.assignment)
    return {"label": _("Assignment"), "id": request.assignment.public_id, **_shown(request, tabs)}


def _shown(request: Request, tabs: list[Tab]) -> dict[str, Any]:
    """A page that was reached by its address shows its own tab, even if that is empty."""
    route = (request.resolver_match and request.resolver_match.url_name) or ""
    tab = current_tab(tabs, route)
    subtabs = tab.subtabs if tab else ()
    subtab = current_tab(subtabs, route)
    return {
        "tabs": [each for each in tabs if each.is_shown or each is tab],
        "tab": tab,
        "subtabs": [each for each in subtabs if each.is_shown or each is subtab],
        "subtab": subtab,
    }
