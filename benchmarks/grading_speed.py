"""Time and memory of grading one question by the default method, beside choix.

    python benchmarks/grading_speed.py [--words 100] [--without-baseline]

The classes are simulated, with five reviews an answer and a tenth of the graders careless. Each figure is
the quickest of three runs, each in a process of its own. Imports and making the class are not timed, but the
class counts towards memory.
The exit status is 1 if a target is missed.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import permutations

import click
from measuring import Cost, measure

import grading

REVIEWS = 5
CARELESS = 0.1
REPEATS = 3


def consensus(answers: int, words: int) -> Callable[[], object]:
    made = grading.simulate(answers, REVIEWS, words=words, careless=CARELESS)
    return partial(grading.grade, made.reviews, made.texts)


def choix(answers: int, words: int) -> Callable[[], object]:
    from choix import ilsr_pairwise

    scored = defaultdict(list)
    for grader, answer, score in grading.simulate(answers, REVIEWS, careless=CARELESS).reviews:
        scored[grader].append((answer, score))
    wins = [(a, b) for own in scored.values() for (a, high), (b, low) in permutations(own, 2) if high > low]
    # Without a little regularization it has no solution when some answer never loses.
    return partial(ilsr_pairwise, answers, wins, alpha=0.01)


def report(prepare: Callable[[int, int], Callable[[], object]], answers: int, words: int) -> Cost:
    cost = min(measure(prepare, answers, words) for _ in range(REPEATS))
    click.echo(f"{prepare.__name__:9}{answers:>8,} answers of {words:3} words: {cost}")
    return cost


@click.command()
@click.option("--words", default=100, help="Words an answer.")
@click.option("--without-baseline", is_flag=True, help="Leave out choix, which needs the benchmarks extra.")
def main(words: int, without_baseline: bool) -> None:
    met = True
    for length in (0, words):
        small, medium, large = (report(consensus, answers, length) for answers in (1_000, 10_000, 100_000))
        growth = max(medium.cpu / small.cpu, large.cpu / medium.cpu)
        click.echo(f"Ten times the answers cost at most {growth:.1f} times the CPU time (target 13).")
        met = met and growth <= 13 and large.gigabytes <= 2
    if not without_baseline:
        gain = report(choix, 5_000, 0).cpu / report(consensus, 5_000, 0).cpu
        click.echo(f"{gain:.1f} times faster than choix (target 5).")
        met = met and gain >= 5
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
