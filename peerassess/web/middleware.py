from collections.abc import Callable
from http import HTTPStatus

from django.contrib import messages
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.refusals import Conflict, Refused
from peerassess.web.rules import Request


def one_moment_a_request(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Sets `clock.now()` to when the request came in or, if the server does not tell, to the present."""

    def respond(request: HttpRequest) -> HttpResponse:
        with clock.set_to(request.META.get(clock.ENVIRON_KEY) or clock.RequestTimes(timezone.now())):
            return get_response(request)

    return respond


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal that no view caught, so that a plain button needs no error handling of its own.

    A view whose form holds someone's writing catches `Refused` itself, and shows the writing again.
    """

    def process_exception(self, request: Request, exception: Exception) -> HttpResponse | None:
        # PostgreSQL cannot even look such text up, so any lookup by what was sent may end here.
        if isinstance(exception, DataError) and "%00" in request.GET.urlencode() + request.POST.urlencode():
            exception = Refused(
                _(
                    "Your text contains an invisible character (NUL) that cannot be stored. Type that part "
                    "again."
                )
            )
        if not isinstance(exception, Refused):
            return None
        status = HTTPStatus.CONFLICT if isinstance(exception, Conflict) else HTTPStatus.BAD_REQUEST
        if request.htmx or not request.accepts("text/html"):
            return HttpResponse(str(exception), content_type="text/plain; charset=utf-8", status=status)
        came_from = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(came_from, request.get_host()):
            messages.error(request, str(exception))
            return redirect(came_from)
        return render(request, "refused.html", {"reason": str(exception)}, status=status)
