from itertools import product
from pathlib import Path

import pytest
from PIL import Image

import grading
from tests.cli.grading_files import read, run, write, write_class

STUDY = "evaluate grading reviews.csv --staff staff.csv --repeats 1 --out out"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_class()


def test_the_grading_study_has_five_tables_and_three_figures():
    printed = run(f"{STUDY} --answers answers.csv --most-reviews 4 --most-reviews 2").stdout

    sizes = read("out/table1-size.csv")
    assert [(row["question"], row["reviews"], row["sparseness_percent"]) for row in sizes] == [
        ("q1", "80", "80.0"),
        ("q2", "80", "80.0"),
    ]
    assert len(read("out/table2-scores.csv")) == 2
    staff = {(row["truth"], row["staff"]): float(row["auc"]) for row in read("out/table3-staff.csv")}
    assert staff.pop(("kim", "lee")) < 0.9
    assert staff == {("kim", "kim"): 1, ("lee", "kim"): 1, ("lee", "lee"): 1}

    answers = {tuple(row.values())[:3]: float(row["auc"]) for row in read("out/table4-answers.csv")}
    assert set(answers) == set(product(["(all staff)", "kim", "lee"], "24", grading.METHODS))
    assert answers["kim", "4", "consensus"] > 0.8
    assert f"{answers['(all staff)', '4', 'mean']:.3f}" in printed
    assert {(row["method"], row["truth"]) for row in read("out/table5-graders.csv")} == {
        ("consensus", "given-scores"),
        *product(["factorization", "factorization-no-words"], ["given-scores", "predicted-scores"]),
    }
    for name in ("figure1-scores", "figure2-answers", "figure3-graders"):
        with Image.open(f"out/{name}.png") as picture:
            assert len(picture.getcolors(10**6)) > 100


def test_two_staff_scores_rank_answers_but_not_graders():
    write("staff.csv", "question,answer,score", [("q1", "a00", 2), ("q1", "a01", 9)])
    warnings = run(f"{STUDY} --most-reviews 1 --most-reviews 4").stderr
    assert "Too few graders" in warnings
    assert read("out/table5-graders.csv") == []
    assert {row["method"] for row in read("out/table4-answers.csv")} == {*grading.METHODS} - {"factorization"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "staff.csv: no question has two reviewed answers with different staff scores"),
        ([("q1", "a00", 5), ("q1", "a01", 5), ("q2", "a00", 9)], "staff.csv: no question has two"),
        ([("q1", "a00", "B+")], "staff.csv, row 2: the score “B+” is not a number"),
    ],
)
def test_useless_staff_scores_are_refused_with_the_cause(rows, message):
    write("staff.csv", "question,answer,score", rows)
    assert message in run(STUDY, status=1).stderr
    assert not Path("out").exists()


def test_the_clustering_study_reads_the_same_files():
    run("evaluate clustering answers.csv --staff staff.csv --encoder lexical --groups 3 --out out")
    rows = read("out/clustering.csv")
    assert [(row["question"], row["answers"]) for row in rows] == [("q1", "20"), ("q2", "20")]
    assert all(0 < float(row["purity"]) <= 1 for row in rows)
