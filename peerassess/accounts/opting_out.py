"""The link at the foot of a letter. It can only stop mail, so it needs no sign-in and never expires."""

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.urls import reverse

from peerassess.accounts.links import DeadLink
from peerassess.accounts.models import User

SALT = "opt out of mail"


def opt_out_link(user: User) -> str:
    return f"{settings.SITE_URL}{reverse('opt-out')}?key={Signer(salt=SALT).sign(str(user.pk))}"


def holder_of(key: str) -> User:
    try:
        return User.objects.get(pk=Signer(salt=SALT).unsign(key))
    except (BadSignature, User.DoesNotExist):
        raise DeadLink from None


def opt_out(user: User) -> None:
    User.objects.filter(pk=user.pk).update(wants_mail=False)
