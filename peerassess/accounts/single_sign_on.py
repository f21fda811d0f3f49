"""Which account a person from the identity provider gets."""

from dataclasses import dataclass

from peerassess.accounts.models import User
from peerassess.accounts.users import owner_of, register_without_password, verify_email


@dataclass(frozen=True)
class Identity:
    name: str
    username: str  # Only a suggestion.
    verified_email: str
    verified_login: str


def account_for_newcomer(identity: Identity) -> User:
    """An existing account only if both sides have proved the address, and no other person signs in to it."""
    owner = owner_of(identity.verified_email)
    if owner and not owner.socialaccount_set.exists():
        return owner
    return register_without_password(name=identity.name, login=identity.username)


def note_identity(user: User, identity: Identity) -> None:
    if not user.email_is_verified:
        verify_email(user, identity.verified_email)
    user.verified_login = identity.verified_login[:200]
    user.save(update_fields=["verified_login"])
