"""A simulated class as the files that `grade` and `evaluate` read, in the working directory."""

import csv
import shlex
from pathlib import Path

from click.testing import CliRunner

import grading
from peerassess.cli import commands


def write(name, header, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def read(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_class(questions=("q1", "q2")):
    """Kim gives each answer its true grade, and Lee rounds it to a multiple of five."""
    reviews, answers, staff = [], [], []
    for seed, question in enumerate(questions):
        made = grading.simulate(20, 4, words=12, seed=seed)
        reviews += [(question, f"g{who:02}", f"a{what:02}", score) for who, what, score in made.reviews]
        for key, true in made.quality.items():
            answers.append((question, f"a{key:02}", made.texts[key]))
            staff += [
                (question, f"a{key:02}", *mark) for mark in (("kim", true), ("lee", 5 * round(true / 5)))
            ]
    write("reviews.csv", "question,grader,answer,score", reviews)
    write("answers.csv", "question,answer,text", answers)
    write("staff.csv", "question,answer,staff,score", staff)


def run(line, status=0):
    """An exception that would reach the user as a traceback fails the test."""
    result = CliRunner().invoke(commands, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
