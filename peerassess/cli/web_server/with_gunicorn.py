"""The web server on Linux."""

import signal
import socket
import struct
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.conf import settings
from gunicorn.app.base import BaseApplication

from peerassess.cli.supervisor import Service
from peerassess.cli.web_server.application import start_application
from peerassess.cli.web_server.receiving import MAX_CONNECTIONS, SECONDS_OF_SILENCE, received_whole
from peerassess.cli.web_server.request_threads import UPLOAD_TIMEOUT
from peerassess.processes import end_with_parent

SECONDS_TO_START = 60


def web_services(listener: socket.socket, processes: int) -> list[Service]:
    return [Service("web server", f"{__name__}.serve", (listener, processes))]


def serve(listener: socket.socket, processes: int) -> None:
    # Every connection inherits these. Gunicorn itself would wait for ever for a client that has vanished.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", SECONDS_OF_SILENCE, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SECONDS_OF_SILENCE * 1000)
    _Gunicorn(listener.detach(), processes).run()


class _Gunicorn(BaseApplication):
    def __init__(self, listener: int, processes: int) -> None:
        self.listener, self.processes = listener, processes
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener}",
            "workers": self.processes,
            "worker_class": "gthread",
            # They are started as needed, and only wait: for a client, or for the request's turn.
            "threads": MAX_CONNECTIONS,
            "worker_connections": 2 * MAX_CONNECTIONS,  # The rest have sent nothing yet.
            "keepalive": SECONDS_OF_SILENCE,  # Only for those, because of `_close_afterwards`.
            # For a process in which no thread can run at all. Starting counts too.
            "timeout": max(settings.REQUEST_TIMEOUT, SECONDS_TO_START),
            "graceful_timeout": UPLOAD_TIMEOUT,
            "limit_request_line": 8190,
            "limit_request_field_size": 2**16,  # A university's other sites add their cookies to ours.
            "forwarded_allow_ips": "",  # The settings decide whether to believe a proxy.
            "control_socket_disable": True,
            "logconfig_dict": settings.LOGGING | {"loggers": {"gunicorn.error": {"level": "WARNING"}}},
            "when_ready": _ignore_ctrl_c,
            "post_worker_init": _prepare_worker,
            "pre_request": _close_afterwards,
            "post_request": _stop_reading_if_done,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        return received_whole(start_application(self.processes))


def _ignore_ctrl_c(process: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # `serve` decides when its processes stop.


def _prepare_worker(worker: Any) -> None:
    _ignore_ctrl_c(worker)
    end_with_parent()


def _close_afterwards(worker: Any, request: Any) -> None:
    """A kept connection stays with its process, however busy. A new one goes to the first that is free."""
    request.force_close()


def _stop_reading_if_done(worker: Any, request: Any, environ: WSGIEnvironment, response: Any) -> None:
    """Or gunicorn waits up to two seconds for the client to hang up, and takes no other request meanwhile."""
    if response and response.should_close():
        with suppress(OSError):
            environ["gunicorn.socket"].shutdown(socket.SHUT_RD)
