from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from peerassess.runs.models import Pulse
from peerassess.runs.pulses import is_alive_here


class Command(BaseCommand):
    help = "Fail unless these background processes of this host have shown a recent sign of life."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("jobs", nargs="+", choices=Pulse.Job.values)

    def handle(self, *args: Any, jobs: list[str], **options: Any) -> None:
        if silent := [job for job in jobs if not is_alive_here(job)]:
            raise CommandError(f"No recent sign of life from: {', '.join(silent)}.")
