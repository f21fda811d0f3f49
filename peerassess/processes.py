"""Child processes that never outlive their parent, however it ends."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.utils.module_loading import import_string

# Importing takes seconds, so a fork server does it once for all children. Elsewhere, forking is not safe.
context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
context.set_forkserver_preload(["peerassess.preloaded"])


def spawn(function: str, *arguments: object) -> BaseProcess:
    """Call a function in a new process. It goes by name, to be imported once Django is set up."""
    process = context.Process(target=_live, args=(function, *arguments))
    process.start()
    return process


def _live(function: str, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches everyone, and the parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    logging.captureWarnings(True)
    import_string(function)(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
