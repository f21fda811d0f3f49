"""Pages, uploads and passwords each wait in a line of their own, so that no heavy request holds up a page."""

import logging
import os
import re
import signal
import threading
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from http import HTTPStatus
from queue import SimpleQueue
from time import monotonic
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import psycopg
from django.conf import settings
from django.db import close_old_connections, connections
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from peerassess.cli.web_server.receiving import BYTES_IN_MEMORY, answer_with_failure

logger = logging.getLogger(__name__)

# Each thread may need a connection to the database. PostgreSQL allows 100, and the workers need about 20.
THREADS_IN_ALL = 64
MOST_THREADS = 8
UPLOAD_TIMEOUT = 600  # In seconds. Cleaning a single recording may take 240.
SECONDS_TO_END = 5  # For a request whose query has been cancelled.
ATTACHED_FILE = re.compile(rb'; filename="[^"]')
PASSWORD_FIELD = re.compile(rb"(?:^|&)password=")


class ThreadCounts(NamedTuple):
    pages: int
    uploads: int
    passwords: int

    @classmethod
    def among(cls, processes: int) -> "ThreadCounts":
        """Of each process."""
        threads = max(3, min(THREADS_IN_ALL // processes, MOST_THREADS))
        uploads = (threads - 1) // 2
        return cls(pages=threads - uploads - 1, uploads=uploads, passwords=1)


class _Turn:
    """One request, from when it joins a line. Its answer is held back, in case that comes too late."""

    def __init__(self, application: WSGIApplication, environ: WSGIEnvironment) -> None:
        self.application, self.environ = application, environ
        self.body: Future[Iterable[bytes]] = Future()
        self.began_at: float | None = None

    @property
    def seconds_taken(self) -> float:
        return 0 if self.began_at is None else monotonic() - self.began_at

    def take(self) -> None:
        self.database = connections["default"]
        self.began_at = monotonic()
        try:
            self.body.set_result(self.application(self.environ, self._hold_back))
        except Exception as error:
            self.body.set_exception(error)
        close_old_connections()  # Django does so when the response is closed, which is in another thread.

    def _hold_back(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        self.status, self.headers = status, headers

    def cancel_query(self) -> None:
        if (open_connection := self.database.connection) is None:
            return
        if self.database.vendor == "sqlite":
            open_connection.interrupt()
        else:
            with suppress(psycopg.Error):
                open_connection.cancel_safe(timeout=SECONDS_TO_END)


class _WaitingLine:
    def __init__(self, application: WSGIApplication, threads: int, timeout: int) -> None:
        self.application, self.timeout = application, timeout
        self.turns: SimpleQueue[_Turn] = SimpleQueue()
        for _number in range(threads):
            self._add_thread()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        self.turns.put(turn := _Turn(self.application, environ))
        while (seconds_left := self.timeout - turn.seconds_taken) > 0:
            if wait([turn.body], seconds_left).done:
                body = turn.body.result()
                start_response(turn.status, turn.headers)
                return body
        self._give_up(turn)
        reason = _("This took too long, so it was stopped. Check whether it was saved, then try again.")
        return answer_with_failure(environ, start_response, HTTPStatus.SERVICE_UNAVAILABLE, reason)

    def _add_thread(self) -> None:
        def work() -> None:
            while True:
                self.turns.get().take()

        threading.Thread(target=work, daemon=True).start()

    def _give_up(self, turn: _Turn) -> None:
        turn.cancel_query()
        facts = {"route": _route(turn.environ)}
        logger.error("A request was stopped after %d seconds", self.timeout, extra={"facts": facts})
        if not wait([turn.body], SECONDS_TO_END).done:
            # Nothing can end a thread but the end of its process, which first answers those who are waiting.
            logger.error("It is still stuck, so its web process is being replaced")
            self._add_thread()
            os.kill(os.getpid(), signal.SIGTERM)


def in_lines(application: WSGIApplication, threads: ThreadCounts) -> WSGIApplication:
    """For requests that have been received whole."""
    pages = _WaitingLine(application, threads.pages, settings.REQUEST_TIMEOUT)
    uploads = _WaitingLine(application, threads.uploads, max(settings.REQUEST_TIMEOUT, UPLOAD_TIMEOUT))
    passwords = _WaitingLine(application, threads.passwords, settings.REQUEST_TIMEOUT)

    def join_line(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start = environ["wsgi.input"].read(BYTES_IN_MEMORY)
        environ["wsgi.input"].seek(0)
        # The editor sends its form as multipart even without files.
        if environ.get("CONTENT_TYPE", "").startswith("multipart/"):
            line = uploads if len(start) == BYTES_IN_MEMORY or ATTACHED_FILE.search(start) else pages
        else:
            line = passwords if PASSWORD_FIELD.search(start) else pages
        return line(environ, start_response)

    return join_line


def _route(environ: WSGIEnvironment) -> str | None:
    """The pattern, since the path may hold a secret."""
    try:
        return resolve(environ["PATH_INFO"]).route
    except Resolver404:
        return None
