"""Who is calling, and how often they may."""

from django.core.cache import caches
from django.utils.translation import gettext as _
from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.throttling import UserRateThrottle

from peerassess.accounts.models import User
from peerassess.accounts.tokens import bearer_of


class PersonalToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := bearer_of(key):
            return user, None
        raise AuthenticationFailed(_("This token is unknown, revoked or expired."))


class PersonalTokenScheme(TokenScheme):
    target_class = f"{__name__}.PersonalToken"
    name = "token"
    priority = 1


class Throttle(UserRateThrottle):
    """For each account, however many tokens it has, and never for an address, which a class may share."""

    rate = "1000/minute"
    cache = caches["process"]  # Counting in the database would make every read a write.
