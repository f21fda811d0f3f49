"""Where django-allauth hands over to our own rules."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from peerassess.accounts.models import User
from peerassess.accounts.single_sign_on import account_for_newcomer, identity_from, note_identity
from peerassess.courses.joining import claim_verified_places

logger = logging.getLogger(__name__)

MISMATCH = _("The username or password is wrong.")
PROVIDER_FAILED = _("Signing in through your institution did not work. Try again in a moment.")


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": MISMATCH,
        "username_password_mismatch": MISMATCH,
        "too_many_login_attempts": _("Too many wrong passwords for this account. Wait five minutes."),
    }

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        claim_verified_places(user)

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        # The page itself shows who is signed in, and what is connected.
        if level > messages.SUCCESS:
            super().add_message(request, level, *args, **kwargs)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        messages.error(request, _("This account has been deactivated. An admin can reactivate it."))
        return redirect("account_login")


class ProviderAdapter(DefaultSocialAccountAdapter):
    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        said = sociallogin.account.extra_data
        token, details = said.get("id_token", {}), said.get("userinfo", {})
        # OpenID Connect Core, 5.3.2. django-allauth would take either.
        if token.get("sub") != details.get("sub"):
            self.on_authentication_error(request, None, "the token and the user info name different people")
        identity = identity_from(token, details)
        is_connecting = sociallogin.state.get("process") == AuthProcess.CONNECT
        if is_connecting and not request.user.is_authenticated:
            raise ImmediateHttpResponse(redirect("account_login"))
        if not sociallogin.is_existing:
            sociallogin.user = request.user if is_connecting else account_for_newcomer(identity)
            sociallogin.save(request, connect=True)
        elif is_connecting and sociallogin.user != request.user:
            messages.error(request, _("That institution login already belongs to another account here."))
            raise ImmediateHttpResponse(redirect("profile"))
        if sociallogin.user.is_active:
            note_identity(sociallogin.user, identity)
            claim_verified_places(sociallogin.user)

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: object) -> str:
        return reverse("profile")

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: object,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: object = None,
    ) -> None:
        # For the operator: what the provider said, or else what went wrong on the way.
        said = [request.GET.get("error"), request.GET.get("error_description"), exception and repr(exception)]
        logger.warning("Single sign-on failed: %s", "; ".join(map(str, filter(None, said))) or error)
        messages.error(request, PROVIDER_FAILED)
        raise ImmediateHttpResponse(redirect("account_login"))
