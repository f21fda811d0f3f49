from django.core.management import call_command

from peerassess.jobs.kinds import repeat


def delete_expired_sign_ins() -> None:
    call_command("clearsessions")


repeat(delete_expired_sign_ins, seconds=3600)
