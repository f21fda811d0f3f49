"""Granian in the place of the site's own web server, for comparison."""

import multiprocessing
import socket
from functools import partial
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces

from peerassess.cli.supervisor import Service
from peerassess.cli.web_server.application import start_application
from peerassess.cli.web_server.receiving import MAX_CONNECTIONS, received_whole


def web_services(listener: socket.socket, processes: int) -> list[Service]:
    host, port = listener.getsockname()
    listener.close()  # Granian takes no socket but its own.
    return [Service("web server", f"{__name__}.serve", (host, port, processes))]


def serve(host: str, port: int, processes: int) -> None:
    multiprocessing.set_start_method("fork", force=True)
    server = Granian(
        __name__,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=MAX_CONNECTIONS,
        backpressure=MAX_CONNECTIONS,
        log_enabled=False,
    )
    server.serve(target_loader=partial(_application, processes), wrap_loader=False)


def _application(processes: int) -> WSGIApplication:
    return received_whole(start_application(processes))
