"""How often an answer that starts ticked in its group has the typical answer's staff score.

    python benchmarks/group_safety.py FOLDER [--encoder NAME]... [--questions N] [--answers N] [--cache DIR]

FOLDER has a folder for each set, with answers.csv, staff.csv and optionally questions.csv. Each question is
grouped as a site would group it, and each group is opened before any score is given. The exit status is 1 if,
averaged over the sets, less than 90% of what starts ticked has that score, the typical answer included.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import django
import numpy as np

import clustering
from peerassess.cli.answer_files import read_answered_questions

TARGET = 0.9
COLUMNS = (
    *("Set", "Answers", "Right, of the whole group", "Right, of those ticked"),
    *("The same without the typical answer", "Of how many", "Start ticked"),
)


class Opened(NamedTuple):
    """One answer, as its group's page first shows it."""

    is_right: bool
    is_ticked: bool
    is_typical: bool


def questions_in(folder: Path, most: int | None, answers: int | None) -> Iterator[clustering.Question[str]]:
    wording = folder / "questions.csv"
    found = read_answered_questions(
        folder / "answers.csv", wording if wording.exists() else None, folder / "staff.csv", None, 10
    )
    for question in list(dict(found).values())[:most]:
        drawn = sorted(question.texts)
        Random(0).shuffle(drawn)
        texts = {answer: question.texts[answer] for answer in drawn[:answers]}
        scores = {answer: score for answer, score in question.staff_scores.items() if answer in texts}
        yield replace(question, texts=texts, staff_scores=scores)


def open_groups(question: clustering.Question[str], encoder: clustering.Encoder) -> Iterator[Opened]:
    from peerassess.groups.models import AnswerGroup
    from peerassess.groups.overview import GroupedAnswer, GroupView
    from peerassess.groups.ticking import Beginning, order_of

    found, ids = clustering.cluster(question, encoder=encoder), list(question.texts)
    texts = {pk: Beginning(text.strip(), text.strip()) for pk, text in enumerate(question.texts.values())}
    scores = [question.staff_scores.get(answer) for answer in ids]
    members = defaultdict(list)
    for pk, answer in enumerate(ids):
        at = found.answers[answer]
        entry = GroupedAnswer(pk, False, at.group, at.subgroup, at.order, at.x, at.y, None, 0, None, None)
        members[at.group].append(entry)
    for group in found.groups:
        kind = AnswerGroup.Kind.BLANK if group.blank else AnswerGroup.Kind.SIMILAR
        stored = AnswerGroup(kind=kind, typical_id=ids.index(group.typical))
        order = order_of(GroupView(stored, members[group.number]), texts, left_out=())
        typical = order.compared_with
        for pk in order.likeness:
            if typical is not None and None not in (scores[pk], scores[typical]):
                yield Opened(scores[pk] == scores[typical], pk in order.ticked, pk == typical)


def figures(opened: list[Opened]) -> list[float]:
    right, ticked, typical = np.array(opened).T
    others = right[ticked & ~typical]
    share_of_others = others.mean() if len(others) else np.nan
    return [len(opened), right.mean(), right[ticked].mean(), share_of_others, len(others), ticked.mean()]


def row(name: str, answers: float, whole: float, right: float, others: float, of: float, share: float) -> str:
    return f"| {name} | {answers:,.0f} | {whole:.1%} | {right:.1%} | {others:.1%} | {of:,.0f} | {share:.1%} |"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--encoder", "encoders", multiple=True, help="Without it, the default and lexical.")
@click.option("--questions", type=click.IntRange(1), help="Only so many of each set's first questions.")
@click.option("--answers", type=click.IntRange(1), help="Only so many random answers to each question.")
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="Keeps a model's vectors.")
def main(
    folder: Path, encoders: tuple[str, ...], questions: int | None, answers: int | None, cache: Path | None
) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    sets = [file.parent for file in sorted(folder.glob("*/answers.csv"))]
    if not sets:
        raise click.ClickException(f"No folder in {folder} has an answers.csv.")
    averages = []
    for name in encoders or dict.fromkeys([clustering.Encoder().name, "lexical"]):
        click.echo(f"\n{name}\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
        encoder, rows = clustering.Encoder(name, cache=cache), []
        for each in sets:
            chosen = questions_in(each, questions, answers)
            if opened := [answer for question in chosen for answer in open_groups(question, encoder)]:
                rows.append(figures(opened))
                click.echo(row(each.name, *rows[-1]))
        mean = np.nanmean(rows, axis=0)
        click.echo(row("Mean of the sets", *mean))
        averages.append(mean[2])
    sys.exit(0 if min(averages) >= TARGET else 1)


if __name__ == "__main__":
    main()
