"""What the pages behind a link have in common: the visitor comes signed in, or makes an account there."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from peerassess.accounts.links import DeadLink
from peerassess.accounts.models import User
from peerassess.accounts.users import new_user, save_new_user
from peerassess.courses.account_mail import mail_confirmation
from peerassess.web.accounts.forms import NewAccountForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, View


def behind_a_link(view: View) -> View:
    """The view gets the link's key. A link that is dead gets a page that says what to do."""

    @wraps(view)
    def opened(request: Request) -> HttpResponseBase:
        try:
            response = view(request, request.GET.get("key", ""))
        except DeadLink:
            response = render(request, "accounts/dead_link.html", status=HTTPStatus.NOT_FOUND)
        add_never_cache_headers(response)
        return response

    return opened


def entrance(
    request: Request,
    admit: Callable[[User], HttpResponse],
    template: str,
    context: dict[str, Any],
    initial: dict[str, str] | None = None,
) -> HttpResponse:
    """Show the page, and on POST call `admit`. A new account is kept only if it is admitted."""
    is_new = not request.user.is_authenticated
    form = NewAccountForm(posted(request), initial=initial) if is_new else forms.Form(posted(request))
    if form.is_valid():
        with refusals_on(form):
            if not isinstance(form, NewAccountForm):
                return admit(request.user)
            user = new_user(**form.account)
            with transaction.atomic():
                save_new_user(user)
                response = admit(user)
                mail_confirmation(user)
            get_adapter(request).login(request, user)
            return response
    return render(request, template, context | {"form": form})
