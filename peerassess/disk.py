"""Noticing that a disk is full."""

import errno
import shutil
import sqlite3
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
from django.conf import settings
from django.core.cache import caches
from django.utils.translation import gettext_lazy

LEAST_FREE_BYTES = 10 * 2**20
SECONDS_REMEMBERED = 60
DISK_IS_FULL = gettext_lazy(
    "The server’s disk is full, so this could not be saved. What was saved before is safe. "
    "Keep a copy of your work, tell whoever runs this site, and try again later."
)


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def full_disk() -> str | None:
    """What to call the one that is full, if any is."""
    folders = {"the data folder": settings.DATA_DIR, "the temporary folder": Path(tempfile.gettempdir())}
    for name, folder in folders.items():
        if is_full(folder):
            return f"the disk of {name}, {folder}"
    return caches["progress"].get("full-disk")


def full_disk_behind(error: BaseException | None) -> str | None:
    """The full disk that caused this error, if one did.

    PostgreSQL's cannot be measured from here, nor can a quota, so `full_disk` remembers these for a while.
    """
    while error:
        if isinstance(error, psycopg.errors.DiskFull):
            return _remembered("the disk of PostgreSQL")
        no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        if no_room or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return full_disk() or _remembered("a disk, or in a quota")
        # With no room for its other files, SQLite speaks only of an I/O error.
        if isinstance(error, sqlite3.OperationalError) and (disk := full_disk()):
            return disk
        error = error.__cause__ or error.__context__
    return None


def _remembered(disk: str) -> str:
    with suppress(OSError):
        caches["progress"].set("full-disk", disk, SECONDS_REMEMBERED)
    return disk
