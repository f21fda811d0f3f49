"""A web process's connections to the database. Workers and commands keep one for each thread."""

import threading
import time
from typing import Any

from django.db import connections

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_CHECKS = 3


def pool_connections(size: int) -> None:
    """Call it before the process has used the database."""
    database: Any = connections["default"]
    if database.vendor != "postgresql":
        return
    database.settings_dict["CONN_MAX_AGE"] = 0  # The pool keeps them instead.
    database.settings_dict["OPTIONS"]["pool"] = {
        "min_size": 1,
        "max_size": size,
        "timeout": SECONDS_TO_CONNECT,
        "reconnect_timeout": SECONDS_BETWEEN_CHECKS,  # Or it would wait ever longer between attempts.
    }
    database.pool.open()
    threading.Thread(target=_keep_checking, args=[database.pool], daemon=True).start()


def _keep_checking(pool: Any) -> None:
    """After PostgreSQL restarts, a request would pause for longer at each dead connection that it drew."""
    while True:
        time.sleep(SECONDS_BETWEEN_CHECKS)
        pool.check()
