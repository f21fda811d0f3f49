"""A form that is sent twice, by a double tap or a reload, acts once and is answered the same both times.

Every form carries an id of its page view. The answer is kept encrypted with a key made from the post, so
only the browser that sent it can have it again, and no name or secret link lies readable in the cache.
"""

import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.urls import Resolver404, resolve
from django.utils.crypto import salted_hmac

FORM_ID = "form-id"
UNDER_WAY = b"under way"
# In seconds. After waiting this long, a repeat takes the first for lost and acts by itself.
PATIENCE = 20
REDIRECT_KEPT = 600

View = TypeVar("View")
Messages = list[tuple[int, str]]  # Each with its level.


class FirstAnswer(msgspec.Struct):
    status: int
    headers: dict[str, str]
    content: bytes
    messages: Messages
    csrf_cookie: str
    session_before: str | None
    session_after: str | None  # Signing in replaces it.


def same_on_reload(page: HttpResponse) -> HttpResponse:
    """For a page that answers a post which did something, such as make a secret link. Redirects need none."""
    page.is_same_on_reload = True  # type: ignore[attr-defined]
    return page


def repeats_safely(when: Callable[[HttpRequest], bool] = lambda request: True) -> Callable[[View], View]:
    """For a busy view that acts once by itself. Keeping its answer would cost two more writes."""

    def mark(view: View) -> View:
        view.repeats_safely = when  # type: ignore[attr-defined]
        return view

    return mark


def answer_repeats(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def respond(request: HttpRequest) -> HttpResponse:
        if not _is_form_of_a_page(request) or _repeats_safely(request):
            return get_response(request)
        slot, cipher = _slot_and_cipher(request)
        if not cache.add(slot, UNDER_WAY, PATIENCE) and (kept := _awaited(slot)):
            first = msgspec.json.decode(cipher.decrypt(kept), type=FirstAnswer)
            if _session_sent(request) in (first.session_before, first.session_after):
                return _again(request, first)
        response = get_response(request)
        said = _waiting_messages(request) if isinstance(response, HttpResponseRedirect) else []
        if seconds := _time_to_keep(response, said):
            cache.set(slot, cipher.encrypt(msgspec.json.encode(_noted(request, response, said))), seconds)
        else:
            cache.delete(slot)  # Nothing was done, so the next may try.
        return response

    return respond


def _is_form_of_a_page(request: Any) -> bool:
    """What htmx and autosave send is meant to be sent again, and programs have no cookie."""
    if request.method != "POST" or settings.CSRF_COOKIE_NAME not in request.COOKIES or request.htmx:
        return False
    return request.accepts("text/html") and FORM_ID in request.POST


def _repeats_safely(request: HttpRequest) -> bool:
    try:
        when = getattr(resolve(request.path_info).func, "repeats_safely", None)
    except Resolver404:
        return True
    return when is not None and when(request)


def _slot_and_cipher(request: HttpRequest) -> tuple[str, Fernet]:
    files = []
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            digest = sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            files.append((name, file.name, digest.hexdigest()))
            file.seek(0)
    # Autosave renews the CSRF token as it goes.
    fields = sorted(each for each in request.POST.lists() if each[0] != "csrfmiddlewaretoken")
    post = repr((request.get_full_path(), fields, files))
    secret = salted_hmac(__name__, post, algorithm="sha512").digest()
    return f"repeat:{secret[:32].hex()}", Fernet(urlsafe_b64encode(secret[32:]))


def _awaited(slot: str) -> bytes | None:
    while (kept := cache.get(slot)) == UNDER_WAY:
        time.sleep(0.1)
    return kept


def _time_to_keep(response: HttpResponse, said: Messages) -> int:
    if isinstance(response, HttpResponseRedirect):
        levels = [level for level, _text in said]
        is_refusal = levels[-1:] == [messages.ERROR]
        return 0 if is_refusal else REDIRECT_KEPT
    return settings.SESSION_COOKIE_AGE if hasattr(response, "is_same_on_reload") else 0


def _noted(request: HttpRequest, response: HttpResponse, said: Messages) -> FirstAnswer:
    if request.session.modified and request.session.session_key:
        request.session.save()  # Before a repeat can take it up.
    return FirstAnswer(
        response.status_code,
        dict(response.headers),
        response.content,
        said,
        request.COOKIES[settings.CSRF_COOKIE_NAME],
        _session_sent(request),
        request.session.session_key,
    )


def _again(request: HttpRequest, first: FirstAnswer) -> HttpResponse:
    """A browser drops the first answer when it sends the second post, with or without its cookies."""
    waiting = _waiting_messages(request)
    for message in first.messages:
        if message not in waiting:
            messages.add_message(request, *message)
    # The CSRF check has not run yet. Without this, another site could sign a visitor in to its own account.
    is_same_browser = request.COOKIES[settings.CSRF_COOKIE_NAME] == first.csrf_cookie
    if is_same_browser and first.session_after not in (None, _session_sent(request)):
        request.session = type(request.session)(first.session_after)
        request.session.modified = True
        rotate_token(request)
    if location := first.headers.get("Location"):
        return HttpResponseRedirect(location, status=first.status)
    return HttpResponse(first.content, status=first.status, headers=first.headers)


def _waiting_messages(request: HttpRequest) -> Messages:
    """Reading them uses them up, so they are added again. A second call would double them."""
    waiting = [(each.level, str(each.message)) for each in messages.get_messages(request)]
    for message in waiting:
        messages.add_message(request, *message)
    return waiting


def _session_sent(request: HttpRequest) -> str | None:
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME)
