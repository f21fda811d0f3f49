"""`peerassess evaluate`: the studies of the two papers, on your own data."""

import click

from peerassess.cli.evaluate_grades import evaluate_grades
from peerassess.cli.evaluate_groups import evaluate_groups


@click.group(commands={"grading": evaluate_grades, "clustering": evaluate_groups})
def evaluate() -> None:
    """Measure grading or clustering against staff scores.

    Both read the files of a run's pseudonymous export, once it is unzipped.
    """
