"""Where django-allauth hands over to our own rules."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from peerassess.accounts.models import User
from peerassess.accounts.single_sign_on import Identity, account_for_newcomer, note_identity
from peerassess.courses.joining import claim_verified_places

MISMATCH = _("That name and password do not match an account.")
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
        # The page itself shows who is signed in.
        if level != messages.SUCCESS:
            super().add_message(request, level, *args, **kwargs)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        messages.error(request, _("This account has been deactivated. An admin can reactivate it."))
        return redirect("account_login")


class ProviderAdapter(DefaultSocialAccountAdapter):
    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        identity = _identity(sociallogin)
        if not sociallogin.is_existing:
            if sociallogin.state.get("process") != AuthProcess.CONNECT:
                sociallogin.user = account_for_newcomer(identity)
            elif request.user.is_authenticated:
                sociallogin.user = request.user
            else:
                raise ImmediateHttpResponse(redirect("account_login"))
            sociallogin.save(request, connect=True)
        note_identity(sociallogin.user, identity)
        claim_verified_places(sociallogin.user)

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: object) -> str:
        return reverse("profile")

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        messages.error(request, PROVIDER_FAILED)
        raise ImmediateHttpResponse(redirect("account_login"))


def _identity(sociallogin: SocialLogin) -> Identity:
    data = sociallogin.account.extra_data
    claims = data.get("id_token", {}) | data.get("userinfo", {})

    def claim(name: str) -> str:
        return str(claims.get(name) or "").strip()

    return Identity(
        name=claim("name") or f"{claim('given_name')} {claim('family_name')}".strip(),
        username=claim("preferred_username") or claim("email"),
        verified_email=next((each.email for each in sociallogin.email_addresses if each.verified), ""),
        verified_login=claim(settings.OIDC_LOGIN_CLAIM),
    )
