from pathlib import Path

import click

from peerassess.cli.errors import reporting_errors
from peerassess.cli.progress import progress_bar
from peerassess.cli.site import open_site


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace everything that this site holds now.")
def restore(file: Path, overwrite: bool) -> None:
    """Fill this site, on either kind of database, from the backup FILE. Stop the site first."""
    open_site()
    from peerassess.backups.restoring import restore_backup
    from peerassess.refusals import Refused

    with reporting_errors(Refused), progress_bar("Restoring", 1) as show:
        manifest = restore_backup(file, show, overwrite=overwrite)
    click.echo(f"Restored the site as it was on {manifest.made_at:%Y-%m-%d at %H:%M} UTC.")
