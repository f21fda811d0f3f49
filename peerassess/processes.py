"""Child processes that never outlive their parent, however it ends."""

import logging
import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess

import django
from django.utils.module_loading import import_string


def spawn(function: str, *arguments: object) -> BaseProcess:
    """Call a function in a new interpreter. It goes by name, to be imported once Django is set up."""
    process = multiprocessing.get_context("spawn").Process(target=_live, args=(function, *arguments))
    process.start()
    return process


def _live(function: str, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches everyone, and the parent decides.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    logging.captureWarnings(True)
    import_string(function)(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
