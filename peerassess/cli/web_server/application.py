import gc
from wsgiref.types import WSGIApplication

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from peerassess.cli.web_server.pool import pool_connections
from peerassess.cli.web_server.request_threads import ThreadCounts, in_lines

# A page makes thousands of objects, and Python would look for garbage after every 700.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def start_application(processes: int) -> WSGIApplication:
    """In one of that many web processes, after any fork. It expects requests that were received whole."""
    get_resolver().reverse_dict  # noqa: B018  Load the pages before the first visitor has to wait for it.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    threads = ThreadCounts.among(processes)
    pool_connections(sum(threads))
    return in_lines(get_wsgi_application(), threads)
