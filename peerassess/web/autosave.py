"""The server's half of static/js/autosave.js.

The form posts itself with the `revision` that it started from, and with `base`: for each field that it has
changed, the text that it changed, as JSON. The server merges that with what others have saved, and answers:

- 200 with the new `revision`, and the `values` that now differ from those that were sent;
- 409 with the saved `values` and the fields in `conflicts`, which `keep_both` settles;
- 400 with an `error`, and `is_kept` if the text is safe all the same.
"""

import json
from collections.abc import Callable, Mapping
from http import HTTPStatus

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _

from peerassess.refusals import Refused, StaleDraft, TooLate


def posted_revision(request: HttpRequest) -> int:
    revision = request.POST.get("revision", "")
    if not (revision.isdecimal() and len(revision) < 10):
        raise _unreadable()
    return int(revision)


def posted_bases(request: HttpRequest) -> dict[str, list[str]] | None:
    """By field name. A form without scripts sends none."""
    try:
        bases = json.loads(request.POST.get("base") or "null")
    except (ValueError, RecursionError):
        raise _unreadable() from None
    if bases is not None and not (isinstance(bases, dict) and all(map(_are_texts, bases.values()))):
        raise _unreadable()
    return bases


def autosaved(
    request: HttpRequest,
    save: Callable[[], tuple[int, Mapping[str, str]]],
    field_name: Callable[[str], str] = str,
) -> JsonResponse:
    """`save` returns the revision and the values that are saved. `field_name` names a key's field."""
    try:
        revision, saved = save()
    except StaleDraft as stale:
        values = {field_name(key): value for key, value in stale.values.items()}
        conflicts = [field_name(key) for key in stale.conflicts]
        facts = {"revision": stale.revision, "values": values, "conflicts": conflicts}
        return JsonResponse(facts, status=HTTPStatus.CONFLICT)
    except Refused as refusal:
        is_kept = isinstance(refusal, TooLate) and refusal.is_kept
        return JsonResponse({"error": str(refusal), "is_kept": is_kept}, status=HTTPStatus.BAD_REQUEST)
    values = {field_name(key): value for key, value in saved.items()}
    news = {
        name: text
        for name, text in values.items()
        if text != request.POST.get(name, "").replace("\r\n", "\n")
    }
    return JsonResponse({"revision": revision} | ({"values": news} if news else {}))


def _are_texts(texts: object) -> bool:
    return isinstance(texts, list) and bool(texts) and all(isinstance(text, str) for text in texts)


def _unreadable() -> Refused:
    return Refused(_("This page is out of date. Copy your text, and reload the page."))
