"""How the domain says no. Pages and API show the message as it is, so it names the cause."""

from django_stubs_ext import StrOrPromise


class Refused(Exception):
    """The request is understood but not allowed as things stand. Nothing was changed."""

    def __init__(self, message: StrOrPromise) -> None:
        super().__init__(str(message))


class Conflict(Refused):
    """Someone else, or another tab, got there first."""
