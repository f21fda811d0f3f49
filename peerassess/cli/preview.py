"""`peerassess preview`: what an import would understand of a file."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from peerassess.lms import MissingColumns, read_answers, read_roster
from peerassess.tables import Cell, TableError, write_csv


@click.command()
@click.argument("kind", type=click.Choice(["roster", "answers"]))
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADER=ROLE",
    help="Say what a column holds, such as 'Kennung=login' or 'Notes=ignore'. May be repeated.",
)
@click.option("--teams", is_flag=True, help="Add a team column to a roster.")
def preview(kind: str, file: Path, columns: tuple[str, ...], teams: bool) -> None:
    """Print a roster or a file of answers as it is understood.

    FILE is CSV, TSV or XLSX, or - for standard input. Skipped rows are listed on standard error.
    """
    if not all("=" in column for column in columns):
        raise click.BadParameter("write it as HEADER=ROLE", param_hint="--column")
    mapping = {header: role for header, _, role in (column.rpartition("=") for column in columns)}
    source = sys.stdin.buffer.read() if str(file) == "-" else file
    rows: Iterable[tuple[Cell, ...]]
    try:
        if kind == "roster":
            roster = read_roster(source, str(file), mapping=mapping)
            header = ["name", "email", "login", "student_id", "section", *(["team"] if teams else [])]
            rows = ((*student.person, student.team)[: len(header)] for student in roster.rows)
            warnings = roster.warnings(most=50)
        else:
            answers = read_answers(source, str(file), mapping=mapping)
            header = ["student", "question", "text"]
            rows = ((answer.answer, answer.question, answer.text) for answer in answers.rows)
            warnings = answers.warnings(most=50)
    except MissingColumns as error:
        raise click.ClickException(f"{error}. Say what a column holds with --column HEADER=ROLE.") from None
    except TableError as error:
        raise click.ClickException(str(error)) from None
    click.echo(write_csv(header, rows), nl=False)
    for warning in warnings:
        click.echo(warning, err=True)
