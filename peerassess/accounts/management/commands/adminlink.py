from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from peerassess.accounts.administration import recover_admin
from peerassess.refusals import Refused


class Command(BaseCommand):
    help = "Print a one-time link that gives admin access, for when no admin can sign in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "username",
            nargs="?",
            help="make this account an active admin, and let it set a new password (default: a new account)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write(recover_admin(options["username"]))
        except Refused as refusal:
            raise CommandError(refusal) from None
