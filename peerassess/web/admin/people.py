from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peerassess.accounts import administration, links
from peerassess.accounts.models import AccountLink, User
from peerassess.courses.lifecycle import taught_only_by
from peerassess.passwords import issue_password_link
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.lists import page_of, searched
from peerassess.web.repeats import same_on_reload
from peerassess.web.rules import Request, admins_only

LISTS = {
    "instructors": Q(can_teach=True, is_active=True),
    "admins": Q(is_admin=True, is_active=True),
    "deactivated": Q(is_active=False),
}


class RightsForm(EditForm, forms.Form):
    can_teach = forms.BooleanField(label=_("Instructor"), required=False, help_text=_("Can create courses."))
    is_admin = forms.BooleanField(
        label=_("Admin"),
        required=False,
        help_text=_("Manages the courses, people and calculations of the whole site."),
    )
    is_active = forms.BooleanField(
        label=_("Can sign in"),
        required=False,
        help_text=_("Untick to deactivate. Their work and grades stay."),
    )


@admins_only
def people(request: Request) -> HttpResponse:
    shown = request.GET.get("show", "")
    users = searched(request, User.objects.filter(LISTS.get(shown, Q())), "name", "username", "email")
    return render(
        request, "admin/people.html", {"page": page_of(request, users.order_by("name", "pk")), "shown": shown}
    )


@admins_only
def person(request: Request, user_id: int) -> HttpResponse:
    account = get_object_or_404(User, pk=user_id)
    form = RightsForm(
        posted(request), initial={name: getattr(account, name) for name in RightsForm.base_fields}
    )
    if form.is_valid():
        with refusals_on(form):
            administration.set_rights(request.user, account, **form.cleaned_data)
            messages.success(request, _("%s is saved.") % account)
            return redirect("admin-people")
    places = account.memberships.select_related("course").order_by("-created_at", "pk")
    context = {
        "account": account,
        "form": form,
        "page": page_of(request, places),
        "taught_alone": taught_only_by(account),
    }
    return render(request, "admin/person.html", context)


@admins_only
@require_POST
@never_cache
def invite(request: Request) -> HttpResponse:
    purpose = links.Purpose.ADMIN if request.POST.get("purpose") == "admin" else links.Purpose.INSTRUCTOR
    return _shown_once(request, administration.invite(request.user, purpose), purpose)


@admins_only
@require_POST
@never_cache
def password(request: Request, user_id: int) -> HttpResponse:
    account = get_object_or_404(User, pk=user_id)
    return _shown_once(request, issue_password_link(request.user, account), links.Purpose.PASSWORD, account)


@admins_only
def issued_links(request: Request) -> HttpResponse:
    issued = AccountLink.objects.select_related("user", "issued_by").order_by("-pk")
    page = page_of(request, searched(request, issued, "user__name", "user__username", "issued_by__name"))
    return render(request, "admin/links.html", {"page": page, "now": timezone.now()})


@admins_only
@require_POST
def cancel(request: Request, link_id: int) -> HttpResponse:
    links.cancel(AccountLink.objects.filter(pk=link_id))
    messages.success(request, _("That link no longer works."))
    return redirect("admin-people-links")


def _shown_once(
    request: Request, link: str, purpose: links.Purpose, account: User | None = None
) -> HttpResponse:
    context = {
        "link": request.build_absolute_uri(link),
        "purpose": purpose.label,
        "days": links.LIFETIMES[purpose].days,
        "account": account,
    }
    return same_on_reload(render(request, "admin/link.html", context))


urlpatterns = [
    path("people/", people, name="admin-people"),
    path("people/invite/", invite, name="admin-people-invite"),
    path("people/links/", issued_links, name="admin-people-links"),
    path("people/links/<int:link_id>/cancel/", cancel, name="admin-people-links-cancel"),
    path("people/<int:user_id>/", person, name="admin-people-person"),
    path("people/<int:user_id>/password-link/", password, name="admin-people-password"),
]
