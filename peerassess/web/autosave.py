"""The server's half of static/js/autosave.js.

The form posts itself with the `revision` that it started from. The answer is the new revision (200), the
newer text that another tab saved (409), or why it cannot be saved (400).
"""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _

from peerassess.refusals import Refused, StaleDraft


def posted_revision(request: HttpRequest) -> int:
    revision = request.POST.get("revision", "")
    if not (revision.isdecimal() and len(revision) < 10):
        raise Refused(_("The form does not say which draft it started from. Copy your text and reload."))
    return int(revision)


def autosaved(
    request: HttpRequest, save: Callable[[int], int], field_name: Callable[[str], str] = str
) -> JsonResponse:
    """`save` takes the posted revision and returns the new one. `field_name` names a key's field."""
    try:
        return JsonResponse({"revision": save(posted_revision(request))})
    except StaleDraft as stale:
        values = {field_name(key): value for key, value in stale.values.items()}
        return JsonResponse({"revision": stale.revision, "values": values}, status=HTTPStatus.CONFLICT)
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=HTTPStatus.BAD_REQUEST)
