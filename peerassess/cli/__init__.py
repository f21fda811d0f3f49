"""The `peerassess` command."""

import os
import sys
from importlib import import_module

import click

# Each lives in the module of its name and is imported only when called, so that `grade` never loads Django
# and `serve` never loads scikit-learn.
COMMANDS = ("serve", "demo", "grade", "cluster", "evaluate", "preview", "backup", "restore")


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=LazyCommands, epilog="Django's management commands work too; `peerassess help` lists them.")
@click.version_option(package_name="peerassess")
def commands() -> None:
    """Peer assessment for courses."""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "peerassess.settings")
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in COMMANDS or name.startswith("-"):
        commands(prog_name="peerassess")
    else:
        from django.core.management import execute_from_command_line

        execute_from_command_line(["peerassess", *sys.argv[1:]])
