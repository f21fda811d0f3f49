from typing import Any

from django.apps import AppConfig
from django.core.management import call_command
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from peerassess.connections import switch_off_jit


def create_cache_table(using: str, **_: Any) -> None:
    call_command("createcachetable", database=using, verbosity=0)


class AccountsConfig(AppConfig):
    name = "peerassess.accounts"

    def ready(self) -> None:
        # Sign-in limits live in the cache, so `migrate` alone must leave a site that one can sign in to.
        post_migrate.connect(create_cache_table, sender=self)
        connection_created.connect(switch_off_jit)
