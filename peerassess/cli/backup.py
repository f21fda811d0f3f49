from pathlib import Path
from tempfile import TemporaryDirectory

import click

from peerassess.cli.errors import reporting_errors
from peerassess.cli.progress import progress_bar
from peerassess.cli.site import open_site


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, overwrite: bool) -> None:
    """Write the database and all attachments to FILE. The site may go on running."""
    if file.exists() and not overwrite:
        raise click.ClickException(f"{file} exists already. Choose another name, or add --overwrite.")
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}.")
    open_site()
    from peerassess.backups.writing import write_backup
    from peerassess.refusals import Refused

    # FILE appears only once it is whole, and only its owner can read it.
    with reporting_errors(Refused), TemporaryDirectory(dir=file.parent) as folder:
        unfinished = Path(folder, file.name)
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as stream, progress_bar("Backing up", 1) as show:
            manifest = write_backup(stream, show)
        unfinished.replace(file)
    click.echo(f"Wrote {sum(table.rows for table in manifest.tables.values()):,} rows to {file}.")
