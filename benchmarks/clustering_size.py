"""What `peerassess cluster` costs on very long answers, and on very many small questions.

    python benchmarks/clustering_size.py [--case NAME]... [--beside FOLDER]

FOLDER is a checkout of commit 476732d, of whose time the small questions may take a third. The figures are
those of the whole command, with the lexical encoder. The exit status is 1 if a target is missed.
"""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy as np
from made_up_answers import made_up_answers
from measuring import Cost, gigabytes

HERE = Path(__file__).resolve().parents[1]
LONG = 50_000


class SizeCase(NamedTuple):
    texts: Callable[[], Iterable[str]]
    per_question: int
    most_gigabytes: float


def random_characters(first: str, kinds: int, spaces: float) -> Iterable[str]:
    rng = np.random.default_rng(0)
    for _ in range(600):
        codes = np.where(rng.random(LONG) < spaces, ord(" "), ord(first) + rng.integers(kinds, size=LONG))
        yield codes.astype("<u4").tobytes().decode("utf-32-le")


CASES = {
    "essays": SizeCase(lambda: made_up_answers(1000, 2000), 1000, 0.7),
    "long": SizeCase(lambda: (text[:LONG] for text in made_up_answers(600, 20_000)), 600, 1.5),
    # The most words that so many characters can hold, and the most different ones.
    "long-chinese": SizeCase(lambda: random_characters("一", 3000, spaces=0), 600, 1.5),
    "long-random": SizeCase(lambda: random_characters("a", 26, spaces=1 / 7), 600, 1.5),
    "small-questions": SizeCase(lambda: made_up_answers(500 * 30, 30), 30, 0.7),
}


def write_answers(file: Path, case: SizeCase) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["question", "answer", "text"])
        writer.writerows((row // case.per_question, row, text) for row, text in enumerate(case.texts()))


def cost_of_command(checkout: Path, answers: Path) -> Cost:
    command = [sys.executable, "-c", "from peerassess.cli import main; main()", "cluster", str(answers)]
    options = ["--encoder", "lexical", "--out", str(answers.with_name("groups.csv"))]
    start = time.perf_counter()
    with subprocess.Popen([*command, *options], cwd=checkout, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"The command failed in {checkout}.")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, gigabytes(usage))


@click.command()
@click.option("--case", "names", type=click.Choice(CASES), multiple=True, default=tuple(CASES))
@click.option("--beside", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(names: tuple[str, ...], beside: Path | None) -> None:
    met = True
    for name in names:
        with TemporaryDirectory() as scratch:
            answers, case = Path(scratch, "answers.csv"), CASES[name]
            write_answers(answers, case)
            cost = cost_of_command(HERE, answers)
            click.echo(f"{name:16}{cost} (target {case.most_gigabytes})")
            met = met and cost.gigabytes <= case.most_gigabytes
            if beside and name == "small-questions":
                other = cost_of_command(beside, answers)
                click.echo(
                    f"{'beside':16}{other}\nThat is {cost.cpu / other.cpu:.2f} of its time (target 0.33)."
                )
                met = met and cost.cpu <= other.cpu / 3
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
