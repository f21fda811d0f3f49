"""Personal tokens for the API."""

import secrets
from datetime import timedelta

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.accounts.links import hashed
from peerassess.accounts.models import Token, User
from peerassess.refusals import Refused, refuse_if_invalid

MAX_TOKENS = 20
PREFIX = "peerassess_"  # So that a person, or a scanner for secrets, knows one that was left lying about.


def issue_token(user: User, name: str, lifetime: timedelta | None = None) -> str:
    """Its key, which cannot be had again."""
    if user.tokens.count() >= MAX_TOKENS:
        raise Refused(_("You can have at most %d tokens. Revoke one first.") % MAX_TOKENS)
    key = PREFIX + secrets.token_hex(24)
    expires_at = timezone.now() + lifetime if lifetime else None
    token = Token(user=user, name=name, key_hash=hashed(key), expires_at=expires_at)
    refuse_if_invalid(token)
    token.save()
    return key


def revoke_token(user: User, token_id: int) -> None:
    get_object_or_404(user.tokens, pk=token_id).delete()


def bearer_of(key: str) -> User | None:
    token = Token.objects.select_related("user").filter(key_hash=hashed(key), user__is_active=True).first()
    return token.user if token and not token.has_expired else None
