import os
from tempfile import TemporaryDirectory

import click

from peerassess.cli.serve import run_site

SETTINGS_OF_A_REAL_SITE = (
    "ALLOWED_HOSTS",
    "DATABASE_URL",
    "EMAIL_URL",
    "OIDC_URL",
    "REDIS_URL",
    "SECRET_KEY",
    "SITE_URL",
)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
def demo(port: int) -> None:
    """Serve a made-up course to this machine alone. Nothing is kept when it stops."""
    with TemporaryDirectory(prefix="peerassess-demo-") as folder:
        for name in SETTINGS_OF_A_REAL_SITE:
            os.environ.pop(name, None)
        os.environ |= {"PEERASSESS_DATA": folder, "DJANGO_SETTINGS_MODULE": "peerassess.demo.settings"}
        run_site("127.0.0.1", port, prepare=_prepare)


def _prepare() -> str:
    from peerassess.demo.term import play_term

    click.echo("A made-up class is handing in, reviewing and being graded. That takes a minute or so.")
    play_term()
    return "One click signs you in as a student, an instructor or an admin."
