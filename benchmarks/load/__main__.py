import os
import signal
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import django

PARTS = ("servers", "crowds", "one-machine", "ratios", "heavy", "last-seconds")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--students", default=10_000, show_default=True, help="The size of the course.")
@click.option("--crowd", "crowds", type=click.IntRange(1, 1500), multiple=True, help="How many act at once.")
@click.option("--seconds", type=click.IntRange(20), default=60, show_default=True, help="Of each crowd.")
@click.option("--rounds", type=click.IntRange(1, 25), default=9, show_default=True, help="For the ratios.")
@click.option(
    "--keep", type=click.Path(file_okay=False, exists=True, path_type=Path), help="Reuse courses here."
)
def load(
    parts: tuple[str, ...],
    students: int,
    crowds: tuple[int, ...],
    seconds: int,
    rounds: int,
    keep: Path | None,
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchmarks.load import parts as measure
    from benchmarks.load.sites import Sites
    from tests.services.servers import Postgres

    with ExitStack() as stack:
        postgres = Postgres(durable=True)
        stack.callback(postgres.remove)
        sites = Sites(keep or Path(stack.enter_context(TemporaryDirectory())), postgres)
        measurements = {
            "servers": lambda: measure.servers(sites, students, max(crowds or [500]), seconds),
            "crowds": lambda: measure.crowds(sites, students, crowds or range(500, 1501, 100), seconds),
            "one-machine": lambda: measure.one_machine(sites, max(crowds or [300]), seconds),
            "ratios": lambda: measure.ratios(sites, students, rounds),
            "heavy": lambda: measure.heavy_requests(sites),
            "last-seconds": lambda: measure.last_seconds(sites),
        }
        faults = [fault for part in parts or PARTS for fault in measurements[part]()]
    if faults:
        raise click.ClickException("\n".join(faults))
    print("No error, no lost or doubled write, and no target missed.")


load()
