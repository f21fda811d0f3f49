from typing import Any

from django import template
from django.template.context import RequestContext

from peerassess.web.rules import Request
from peerassess.web.tabs import assignment_tabs, current_tab

register = template.Library()


@register.inclusion_tag("staff/assignment_tabs.html", takes_context=True)
def assignment_navigation(context: RequestContext) -> dict[str, Any]:
    """A page that was reached by its address shows its own tab, even if that is empty."""
    request: Request = context["request"]
    route = (request.resolver_match and request.resolver_match.url_name) or ""
    tabs = assignment_tabs(request.member, request.assignment)
    tab = current_tab(tabs, route)
    subtabs = tab.subtabs if tab else ()
    subtab = current_tab(subtabs, route)
    return {
        "id": request.assignment.public_id,
        "tabs": [each for each in tabs if each.is_shown or each is tab],
        "tab": tab,
        "subtabs": [each for each in subtabs if each.is_shown or each is subtab],
        "subtab": subtab,
    }
