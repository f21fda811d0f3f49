"""Opening the site's data from a command."""

import click
import django
from django.db import OperationalError, connection


def open_site() -> None:
    try:
        django.setup()
        connection.ensure_connection()
    except OSError as error:
        raise click.ClickException(f"Cannot use the data folder: {error}. Check PEERASSESS_DATA.") from None
    except OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise click.ClickException(f"Cannot reach the database: {cause}. Check DATABASE_URL.") from None
