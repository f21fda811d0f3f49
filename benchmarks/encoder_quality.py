"""One table for all encoders: how well their groups and suggestions agree with staff scores.

    python benchmarks/encoder_quality.py FOLDER [--questions 2] [--answers 60] [--encoder NAME[=MODEL]]...

FOLDER has a folder for each assignment, with answers.csv, staff.csv and optionally questions.csv. The
answers that xlm-r-finetuned trains on are left out of every encoder's figures.
"""

import time
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
import numpy as np
from gensim.models.fasttext import FastText, save_facebook_model

import clustering
from clustering.words import words
from peerassess.cli.answer_files import prepared, read_answered_questions

GROUPS = 6
FEWEST_ANSWERS = 24
COLUMNS = ("Encoder", "Purity", "Chance", "NMI", "Rand", "Adjusted Rand", "Error", "Surest third", "CPU s")

Assignment = dict[str, clustering.Question[str]]


def read_assignment(folder: Path) -> Assignment:
    wording = folder / "questions.csv"
    return dict(
        read_answered_questions(
            folder / "answers.csv", wording if wording.exists() else None, folder / "staff.csv", None, 10
        )
    )


def subset(assignment: Assignment, questions: int, answers: int) -> Assignment:
    """Random graded answers to the first questions that have enough of them, with different scores."""
    found = {}
    for name, question in assignment.items():
        graded = sorted(question.staff_scores)
        drawn = Random(0).sample(graded, min(answers, len(graded)))
        scores = {answer: question.staff_scores[answer] for answer in drawn}
        if len(found) < questions and len(drawn) >= FEWEST_ANSWERS and len({*scores.values()}) > 1:
            texts = {answer: question.texts[answer] for answer in drawn}
            found[name] = replace(question, texts=texts, staff_scores=scores)
    return found


def train_word_vectors(assignment: Assignment, file: Path) -> str:
    """A stand-in for fastText's published vectors, which take gigabytes for each language."""
    texts = [words(text.lower()) for question in assignment.values() for text in question.texts.values()]
    save_facebook_model(FastText(texts, sg=1, min_count=2, bucket=50_000, workers=1), str(file))
    return str(file)


def figures(assignment: Assignment, encoder: clustering.Encoder) -> Iterator[list[float]]:
    """For each question, the measures of six groups, then the errors once a fifth is graded in `order`."""
    training = clustering.training_answers(list(assignment.values()))
    for question, used in zip(assignment.values(), training, strict=True):
        places = clustering.cluster(question, encoder=encoder, groups=GROUPS).answers
        truth = {answer: score for answer, score in question.staff_scores.items() if answer not in used}
        measures = clustering.measure({answer: place.group for answer, place in places.items()}, truth)
        given = {
            answer: question.staff_scores[answer]
            for answer, place in places.items()
            if place.order <= max(5, len(places) // 5)
        }
        hints = clustering.suggest(replace(question, staff_scores=given), encoder=encoder).answers
        rest = sorted(truth.keys() - given.keys(), key=lambda answer: (-hints[answer].confidence, answer))
        errors = np.array([abs(hints[answer].score - truth[answer]) for answer in rest])
        purity, *others = astuple(measures.observed)
        yield [purity, measures.chance.purity, *others, errors.mean(), errors[: len(rest) // 3].mean()]


def table_row(label: str, wholes: list[Assignment], subsets: list[Assignment]) -> list[str]:
    """Each assignment counts alike. The time includes loading and training."""
    name, _, model = label.partition("=")
    start, means = time.process_time(), []
    for whole, assignment in zip(wholes, subsets, strict=True):
        with TemporaryDirectory() as scratch:
            encoder = clustering.Encoder(name, model, Path(scratch, "cache"))
            if label == "fasttext":
                encoder = replace(encoder, model=train_word_vectors(whole, Path(scratch, "words.bin")))
            with prepared(encoder, assignment, seed=0) as ready:
                means.append(np.mean(list(figures(assignment, ready)), axis=0))
    cells = (f"{figure:.3f}" for figure in np.mean(means, axis=0))
    return [f"`{label}`", *cells, f"{time.process_time() - start:.0f}"]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--questions", default=2, help="The most questions of each assignment.")
@click.option("--answers", default=60, help="The most answers to each question.")
@click.option("--encoder", "encoders", multiple=True, default=clustering.ENCODERS)
def main(folder: Path, questions: int, answers: int, encoders: tuple[str, ...]) -> None:
    wholes = [read_assignment(file.parent) for file in sorted(folder.glob("*/answers.csv"))]
    wholes = [whole for whole in wholes if subset(whole, questions, answers)]
    if not wholes:
        raise click.ClickException(f"No folder in {folder} has a question with enough graded answers.")
    subsets = [subset(whole, questions, answers) for whole in wholes]
    sizes = [len(question.texts) for assignment in subsets for question in assignment.values()]
    click.echo(f"{sum(sizes):,} answers to {len(sizes)} questions of {len(subsets)} assignments.\n")
    click.echo(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for label in encoders:
        click.echo(f"| {' | '.join(table_row(label, wholes, subsets))} |")


if __name__ == "__main__":
    main()
