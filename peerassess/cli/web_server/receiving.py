"""Taking in a whole request before Django sees it, and noting when it reached this machine."""

import logging
import socket
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.clock import ENVIRON_KEY, RequestTimes
from peerassess.disk import DISK_IS_FULL, full_disk_behind
from peerassess.tables import MAX_BYTES
from peerassess.web.failures import failure_response

logger = logging.getLogger(__name__)

# The largest file to import or to attach, and the form around it.
MAX_REQUEST_BYTES = max(MAX_BYTES, settings.MAX_MEDIA_MB * 2**20) + 10 * 2**20
MAX_CONNECTIONS = 1000  # Of each process.
SECONDS_OF_SILENCE = 120  # After which a client is taken to be gone.
BYTES_IN_MEMORY = 2**20
# A request earns an earlier start only by its size, so a small one gains nothing by being held open.
SLOWEST_BYTES_A_SECOND = 2000
# Linux's `struct tcp_info`, as far as `tcpi_last_data_recv`.
TCP_INFO = struct.Struct("=52xI")


class _NotReceived(Exception):
    """Its arguments are the status and the reason to answer with."""


def received_whole(application: WSGIApplication) -> WSGIApplication:
    """For a server that calls the application as soon as it has the headers."""

    def receive(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        client = environ.get("gunicorn.socket")
        first_at = last_packet_at(client)
        body = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        try:
            size = _copy_body(environ, body)
            times = times_of(first_at, last_packet_at(client) if size else first_at, size)
            whole = {"wsgi.input": body, "CONTENT_LENGTH": str(size), ENVIRON_KEY: times}
            return application(environ | whole, start_response)
        except _NotReceived as failure:
            return answer_with_failure(environ, start_response, *failure.args)
        finally:
            with suppress(OSError):  # On a full disk, it fails as writing did.
                body.close()

    return receive


def answer_with_failure(
    environ: WSGIEnvironment, start_response: StartResponse, status: HTTPStatus, reason: str
) -> Iterable[bytes]:
    response = failure_response(WSGIRequest(environ), status, reason)
    start_response(f"{status} {status.phrase}", [*response.items(), ("Content-Length", str(response.tell()))])
    return [response.content]


def last_packet_at(client: socket.socket | None) -> datetime:
    """A busy process may take seconds to accept and read a connection, and Linux knows how many."""
    if client is None or sys.platform != "linux":
        return timezone.now()
    [milliseconds] = TCP_INFO.unpack(client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TCP_INFO.size))
    return timezone.now() - timedelta(milliseconds=milliseconds)


def times_of(first_at: datetime, last_at: datetime, size: int) -> RequestTimes:
    longest = timedelta(seconds=size / SLOWEST_BYTES_A_SECOND)
    return RequestTimes(min(max(first_at, last_at - longest), last_at), last_at)


def _copy_body(environ: WSGIEnvironment, body: IO[bytes]) -> int:
    """Returns its size."""
    pieces = _pieces(environ)
    try:
        size = sum(body.write(piece) for piece in pieces)
        body.seek(0)
    except OSError as error:
        if not full_disk_behind(error):
            raise
        logger.exception("A request could not be received")
        deque(pieces, maxlen=0)  # A browser shows no answer until it has sent everything.
        raise _NotReceived(HTTPStatus.INSUFFICIENT_STORAGE, str(DISK_IS_FULL)) from None
    return size


def _pieces(environ: WSGIEnvironment) -> Iterator[bytes]:
    announced, size = int(environ.get("CONTENT_LENGTH") or 0), 0
    _check_size(announced)
    with suppress(OSError):  # The client has left, or fallen silent.
        while piece := environ["wsgi.input"].read(BYTES_IN_MEMORY):
            _check_size(size := size + len(piece))
            yield piece
        if size >= announced:
            return
    reason = _("Only a part of what you sent arrived, so none of it was saved. Send it again.")
    raise _NotReceived(HTTPStatus.BAD_REQUEST, reason)


def _check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        reason = _("A request may have at most %d MB.") % (MAX_REQUEST_BYTES // 2**20)
        raise _NotReceived(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
