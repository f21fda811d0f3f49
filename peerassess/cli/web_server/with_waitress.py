"""The web server on Windows and macOS, where gunicorn cannot fork, or not safely.

Waitress calls the application only once a request is complete, and does not tell when it came in. So it is
given sockets that note when bytes come, and each request is matched with its socket by the client's address.
"""

import signal
import socket
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress

from peerassess.cli.supervisor import Service
from peerassess.cli.web_server import receiving
from peerassess.cli.web_server.application import start_application
from peerassess.clock import ENVIRON_KEY, RequestTimes

WAITING_THREADS = 300  # Only with this many uploads and sign-ins in line does a page wait for one.


def web_services(listener: socket.socket, processes: int) -> list[Service]:
    return [Service("web server", f"{__name__}.serve", (listener, processes))] * processes


def serve(listener: socket.socket, processes: int) -> None:
    signal.signal(signal.SIGTERM, _stop)
    stamping = StampingListener(listener)
    waitress.serve(
        stamping.telling(start_application(processes)),
        sockets=[stamping],
        threads=WAITING_THREADS,
        connection_limit=receiving.MAX_CONNECTIONS,
        channel_timeout=receiving.SECONDS_OF_SILENCE,
        max_request_body_size=receiving.MAX_REQUEST_BYTES,
        recv_bytes=2**18,  # In few large reads, an upload gets through while the threads are busy.
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # The settings decide whether to believe a proxy.
    )


def _stop(*_: object) -> None:
    """Waitress then waits for the requests under way, which a second signal must not cut short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


class StampingConnection(socket.socket):
    _first: datetime | None = None
    _last: datetime
    _size = 0

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if data := super().recv(size, flags):
            self._last = receiving.last_packet_at(self)
            self._first = self._first or self._last
            self._size += len(data)
        return data

    def take_times(self) -> RequestTimes | None:
        """Of what has been read since the last call."""
        if self._first is None:
            return None
        times = receiving.times_of(self._first, self._last, self._size)
        self._first, self._size = None, 0
        return times


class StampingListener(socket.socket):
    def __init__(self, listener: socket.socket) -> None:
        super().__init__(fileno=listener.detach())
        self._by_client: WeakValueDictionary[tuple[str, str], StampingConnection] = WeakValueDictionary()

    def accept(self) -> tuple[socket.socket, Any]:
        plain, address = super().accept()
        connection = StampingConnection(fileno=plain.detach())
        self._by_client[address[0], str(address[1])] = connection
        return connection, address

    def telling(self, application: WSGIApplication) -> WSGIApplication:
        """The application, with each request's times in its environment."""

        def told(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            if connection := self._by_client.get((environ["REMOTE_ADDR"], environ["REMOTE_PORT"])):
                environ[ENVIRON_KEY] = connection.take_times()
            return application(environ, start_response)

        return told
