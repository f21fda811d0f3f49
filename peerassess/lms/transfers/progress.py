"""How far a transfer has come.

An import is one transaction, so nothing it wrote to the database could be seen before its end. The figure
goes to a file in the folder that web server and workers share, and the file's age shows that work goes on.
"""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from peerassess.lms.transfers.models import Transfer


def report_progress(transfer: Transfer, share: float) -> None:
    with suppress(OSError):
        _path(transfer).parent.mkdir(parents=True, exist_ok=True)
        _path(transfer).write_text(str(round(100 * share)))


def percent_done(transfer: Transfer) -> int | None:
    """None until a worker has begun."""
    try:
        return int(_path(transfer).read_text())
    except (OSError, ValueError):
        return None


def advanced_within(transfer: Transfer, span: timedelta) -> bool:
    try:
        return time.time() - _path(transfer).stat().st_mtime < span.total_seconds()
    except OSError:
        return False


def clear_progress(transfer: Transfer) -> None:
    _path(transfer).unlink(missing_ok=True)


def _path(transfer: Transfer) -> Path:
    return Path(settings.MEDIA_ROOT) / "progress" / f"{transfer.pk}-{transfer.attempt}"
