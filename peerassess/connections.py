"""What is set on each new connection to the database."""

from typing import Any
from weakref import WeakSet

from django.db.backends.base.base import BaseDatabaseWrapper

# A pool lends the same connection for one request after another.
_prepared: WeakSet[Any] = WeakSet()


def switch_off_jit(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """PostgreSQL spends seconds compiling a large class's queries, which then run in a tenth of one.

    It is a statement because PgBouncer refuses a connection that asks for it as an option.
    """
    if connection.vendor == "postgresql" and connection.connection not in _prepared:
        connection.connection.execute("SET jit = off")
        _prepared.add(connection.connection)
