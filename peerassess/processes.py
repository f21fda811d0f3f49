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


def end_with_parent() -> None:
    """A process that one of these forks by itself must call it too."""
    threading.Thread(target=_await_parent, daemon=True).start()


def _live(function: str, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches everyone, and the parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent()
    django.setup()
    logging.captureWarnings(True)
    import_string(function)(*arguments)


def _await_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
