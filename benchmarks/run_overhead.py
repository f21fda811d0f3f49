"""How long a default grading run takes from the database to stored results, beside the engine alone.

    python benchmarks/run_overhead.py [--answers 100000] [--words 100]

The class lives in a throwaway database: SQLite or, with TEST_DATABASE_URL, one on that server. Imports are
not timed. The exit status is 1 if the run takes more than twice the engine's time by the clock.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from random import Random

import click
import django
from django.db import connection
from measuring import measure

import grading

TARGET = 2


def engine_alone(assignment_id: int) -> Callable[[], object]:
    from peerassess.assignments.models import Question
    from peerassess.runs.snapshots import current_inputs

    inputs = current_inputs(Question.objects.get(assignment=assignment_id))
    return partial(grading.grade, inputs.reviews, inputs.texts, inputs.staff_scores)


def whole_run(assignment_id: int) -> Callable[[], object]:
    from peerassess.assignments.models import Assignment
    from peerassess.runs.control import start_run
    from peerassess.runs.execution import execute

    return lambda: execute(start_run(Assignment.objects.get(pk=assignment_id), "grading"))


def people() -> Iterator[dict[str, str]]:
    """A run hides each author's name and numbers in their text, and short names cost it the most."""
    draw = Random(0)

    def made_up(syllables: int) -> str:
        return "".join(draw.choice("bdklmnrst") + draw.choice("aeiou") for _ in range(syllables)).title()

    for number in count(2_000_000):
        name = f"{made_up(draw.randint(2, 3))} {made_up(draw.randint(1, 4))}"
        yield {"name": name, "email": f"s{number}@example.edu", "student_id": str(number)}


def compare(answers: int, words: int) -> float:
    from tests.factories import make_course
    from tests.runs.classes import make_class

    assignment = make_class(make_course(), answers, words=words, people=people())
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")  # As autovacuum would have, had the class come in over a week.
    connection.close()  # The measuring processes open their own.

    engine, run = measure(engine_alone, assignment.pk), measure(whole_run, assignment.pk)
    stored = assignment.runs.get(state="finished").answer_results.count()
    click.echo(f"{stored:,} answers of {words} words on {connection.display_name}")
    click.echo(f"engine alone: {engine}\nwhole run:    {run}")
    click.echo(f"{run.wall / engine.wall:.2f} times the engine's time (target {TARGET}).")
    click.echo(f"{run.cpu / engine.cpu:.2f} times its CPU time, which leaves out a database server's.")
    return run.wall / engine.wall


@click.command()
@click.option("--answers", default=100_000, type=click.IntRange(2), help="Each has five reviews.")
@click.option("--words", default=100, type=click.IntRange(1), help="Words an answer.")
def main(answers: int, words: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        sys.exit(0 if compare(answers, words) <= TARGET else 1)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
