"""Time and memory of clustering one question's answers, beside scikit-learn.

    python benchmarks/clustering_speed.py [--words 100] [--without-baseline]

Each measurement has a process of its own, and imports are not timed. The exit status is 1 if a target
is missed.
"""

import sys
from collections.abc import Callable
from functools import partial

import click
from made_up_answers import TOPICS, made_up_answers
from measuring import Cost, measure
from sklearn.cluster import SpectralClustering
from sklearn.feature_extraction.text import TfidfVectorizer

import clustering

LEXICAL = clustering.Encoder("lexical")


def cluster(texts: list[str]) -> None:
    clustering.cluster(clustering.Question(dict(enumerate(texts)), reference=texts[0]), encoder=LEXICAL)


def suggest(texts: list[str]) -> None:
    scores = {number: float(number % TOPICS) for number in range(len(texts) // 5)}
    clustering.suggest(clustering.Question(dict(enumerate(texts)), staff_scores=scores), encoder=LEXICAL)


def baseline(texts: list[str]) -> None:
    vectors = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts)
    SpectralClustering(TOPICS, affinity="nearest_neighbors", random_state=0).fit(vectors)


def on_made_up_answers(work: Callable[[list[str]], None], count: int, words: int) -> Callable[[], None]:
    return partial(work, made_up_answers(count, words))


def report(work: Callable[[list[str]], None], count: int, words: int) -> Cost:
    cost = measure(on_made_up_answers, work, count, words)
    click.echo(f"{work.__name__:9}{count:>8,}: {cost}")
    return cost


@click.command()
@click.option("--words", default=100, help="Mean words an answer.")
@click.option("--without-baseline", is_flag=True, help="Leave out scikit-learn, which takes minutes.")
def main(words: int, without_baseline: bool) -> None:
    for count in (300, 10_000):
        report(suggest, count, words)
    _, small, medium, large = (report(cluster, count, words) for count in (300, 1_000, 10_000, 100_000))
    growth = max(medium.cpu / small.cpu, large.cpu / medium.cpu)
    click.echo(f"Ten times the answers cost at most {growth:.1f} times the CPU time (target 13).")
    met = growth <= 13 and large.gigabytes <= 3
    if not without_baseline:
        gain = report(baseline, 10_000, words).cpu / medium.cpu
        click.echo(f"{gain:.1f} times faster than scikit-learn (target 8).")
        met = met and gain >= 8
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
