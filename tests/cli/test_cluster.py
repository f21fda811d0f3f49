import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from peerassess.cli.cluster import cluster
from peerassess.cli.evaluate_groups import evaluate_groups
from peerassess.tables import write_csv
from tests.clustering.classes import (
    IDEAS,
    PROMPT,
    SCORES,
    idea_of,
    needs_neural,
    nonsense,
    scores_of,
    seasons,
)

ANSWERS = ("question", "answer", "text")
STAFF = ("question", "answer", "score")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("answers.csv", ANSWERS, [("q1", *row) for row in seasons().items()])
    return tmp_path


def write(name, header, rows):
    Path(name).write_bytes(write_csv(header, rows))


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_staff(answers):
    write("staff.csv", STAFF, [("q1", *row) for row in scores_of(answers).items()])


def run(*more):
    usual = ["answers.csv", "--encoder", "lexical", "--cache", "cache", "--out", "out.csv"]
    return CliRunner().invoke(cluster, [*usual, *more], catch_exceptions=False)


def clustered(*more):
    result = run(*more)
    assert result.exit_code == 0, result.output
    return read("out.csv")


def evaluate(*more):
    usual = ["answers.csv", "--staff", "staff.csv", "--cache", "cache", "--out", "study"]
    return CliRunner().invoke(evaluate_groups, [*usual, *more], catch_exceptions=False)


def test_the_plain_install_clusters_without_django_or_torch():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['django', 'sentence_transformers', 'gensim']));"
        "from peerassess.cli import commands; commands(standalone_mode=False); print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "cluster", "answers.csv", "--out", "new/out.csv"]
    assert subprocess.check_output(command, text=True).splitlines() == [
        "Questions: 1. Answers: 36. Groups: 3, by lexical and spectral. Near-copies: 0.",
        "Wrote new/out.csv.",
        "False",
    ]
    rows = read("new/out.csv")
    assert len({(idea_of(row["answer"]), row["group"], row["typical"], row["phrases"]) for row in rows}) == 3
    assert [row["order"] for row in rows] == [str(turn) for turn in range(1, 37)]
    assert {row["suggested"] + row["confidence"] for row in rows} == {""}


def test_grading_the_first_answers_gives_scores_for_the_rest():
    write("questions.csv", ("question", "prompt", "reference"), [("q1", PROMPT, IDEAS["tilt"])])
    blind = clustered("--questions", "questions.csv")
    first = [row["answer"] for row in blind[:9]]
    write_staff(first)
    rows = clustered("--questions", "questions.csv", "--staff", "staff.csv")
    assert {row["answer"]: float(row["suggested"]) for row in rows} == scores_of(seasons())
    assert [row["answer"] for row in rows if float(row["confidence"]) == 1] == first
    assert [row["answer"] for row in rows[-9:]] == first
    assert {(row["answer"], row["group"]) for row in rows} == {(row["answer"], row["group"]) for row in blind}


def test_questions_are_kept_apart_and_one_without_staff_scores_gets_mere_guesses():
    write("answers.csv", ANSWERS, [(name, answer, answer) for name in ("q1", "q2") for answer in SCORES])
    write("staff.csv", STAFF, [("q1", "tilt", 4)])
    write("reviews.csv", ("question", "grader", "answer", "score"), [("q2", "Ana", "clouds", 1)])
    result = run("--staff", "staff.csv", "--reviews", "reviews.csv", "--max-score", "5")
    assert "q2: No answer with words has a staff score" in result.stderr
    guesses = {
        row["answer"]: (float(row["suggested"]), float(row["confidence"]))
        for row in read("out.csv")
        if row["question"] == "q2"
    }
    assert guesses == {"tilt": (8, 0), "distance": (8, 0), "clouds": (2, 0)}


def test_a_single_question_needs_no_name_and_copies_name_each_other():
    essay = nonsense(40, seed=0)
    write(
        "answers.csv", ANSWERS[1:], [("a", essay), ("b", f"{essay} indeed"), ("c", "地轴倾斜 🌍"), ("d", "")]
    )
    result = run("--groups", "6")
    assert "too few or too alike for 6 groups, so they form 4" in result.stderr
    copies = {row["answer"]: row["near_copy_of"] for row in read("out.csv")}
    assert copies == {"a": "b", "b": "a", "c": "", "d": ""}


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        (None, "", "answers.csv"),
        (None, "answer,colour\na,\n", "text"),
        ("--staff", "answer,score\ntilt-0,11\n", "row 2"),
        ("--staff", "answer,score\ntilt-0,good\n", "good"),
        ("--staff", "answer,score\nnobody,5\n", "“nobody” is not in answers.csv"),
        ("--questions", "question,prompt\nq9,Why?\n", "“q9” is not in answers.csv"),
    ],
)
def test_a_bad_file_is_explained_and_the_last_result_stays(option, content, cause, folder):
    (folder / "out.csv").write_text("earlier")
    (folder / ("bad.csv" if option else "answers.csv")).write_text(content)
    result = run(*([option, "bad.csv"] if option else []))
    assert result.exit_code == 1
    assert cause in result.stderr
    assert (folder / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--groups", "0"], "1<=x<=200"),
        (["--algorithm", "dbscan"], "k-means"),
        (["--out", "answers.csv"], "would overwrite answers.csv"),
        (["--encoder", "xlm-r-12"], 'pip install ".[neural]"'),
        (["--encoder", ""], "Name an encoder"),
    ],
)
def test_a_bad_option_is_explained(arguments, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    result = run(*arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert len(read("answers.csv")) == 36


@needs_neural
def test_fine_tuning_names_the_answers_to_grade():
    write_staff(["tilt-0", "clouds-0"])
    result = run("--encoder", "xlm-r-finetuned", "--staff", "staff.csv")
    assert "So far 2 of 5" in result.stderr
    wanted = result.stderr.partition("q1: Add to the --staff file: ")[2].strip(".\n").split(", ")
    assert len({*wanted} & seasons().keys() - {"tilt-0", "clouds-0"}) == 3


def test_the_study_writes_the_measures_beside_chance_and_the_elbow(folder):
    write_staff(seasons())
    result = evaluate("--encoder", "lexical", "--groups", "3")
    (row,) = read("study/clustering.csv")
    assert [float(row[name]) for name in ("answers", "purity", "nmi", "rand", "adjusted_rand")] == [
        36,
        1,
        1,
        1,
        1,
    ]
    assert 1 / 3 < float(row["chance_purity"]) < 0.6
    assert f"1.000 ({float(row['chance_purity']):.3f})" in result.stdout
    assert len(read("study/elbow.csv")) == 12
    assert (folder / "study/clustering.png").read_bytes().startswith(b"\x89PNG")


def test_the_study_needs_scores():
    write_staff(["tilt-0"])
    assert "No question has two answers with a staff score" in evaluate("--encoder", "lexical").stderr


@needs_neural
def test_the_study_fine_tunes_and_leaves_the_training_answers_out_for_every_encoder():
    texts = {f"{idea}-{word}": f"{word} {idea}" for idea in IDEAS for word in ("the", "its", "by")}
    write("answers.csv", ANSWERS, [("q1", *row) for row in texts.items()])
    write_staff(texts)
    result = evaluate("--encoder", "lexical", "--encoder", "xlm-r-finetuned", "--groups", "3")
    assert result.exit_code == 0, result.output
    counted = {row["encoder"]: row["answers"] for row in read("study/clustering.csv")}
    assert counted == {"lexical": "4", "xlm-r-finetuned": "4"}


@pytest.mark.parametrize("command", [run, evaluate])
def test_running_out_of_memory_is_a_message(command, monkeypatch):
    monkeypatch.setattr("clustering.encoders.lexical._gram", lambda matrix: np.empty(2**58))
    write_staff(seasons())
    result = command("--encoder", "lexical")
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: There is not enough memory for this.")
