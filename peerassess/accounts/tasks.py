from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from peerassess.jobs.kinds import repeat


def delete_expired_sign_ins() -> None:
    call_command("clearsessions")


def delete_expired_cache_rows() -> None:
    """Django counts the rows at every write, and would itself delete none until there are 100,000."""
    with connection.cursor() as cursor:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        cursor.execute("DELETE FROM cache WHERE expires < %s", [now])


repeat(delete_expired_sign_ins, seconds=3600)
repeat(delete_expired_cache_rows, seconds=600)
