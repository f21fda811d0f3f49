import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime

from grading import Options, factorization, grade, simulate
from grading.dataset import build_dataset
from grading.factorization import GRID, Factorization, Problem, Settings, learning_rate
from grading.preferences import ALL_PAIRS_UP_TO, preference_judgements
from grading.representation import Features, Representation
from grading.words import read_words, term_document_rows
from tests.grading.classes import auc_of, by_answer, by_grader, codes

# Ann prefers x to y and z, which she ties. Bob prefers z to x.
REVIEWS = [("ann", "x", 9), ("ann", "y", 4), ("ann", "z", 4), ("bob", "x", 2), ("bob", "z", 3)]
W = np.array([[1.0, 0], [0, 1]])
V = np.array([[1.0, 0], [0, 0], [1, -1]])


def preferences_of(reviews):
    data = build_dataset(reviews, {}, {})
    return data, preference_judgements(data, np.random.default_rng(0))


def triples(reviews):
    data, found = preferences_of(reviews)
    return sorted(
        (data.grader_ids[data.grader[b]], data.answer_ids[data.answer[b]], data.answer_ids[data.answer[w]])
        for b, w in zip(found.better, found.worse, strict=True)
    )


def test_preferences_drop_ties():
    assert triples(REVIEWS) == [("ann", "x", "y"), ("ann", "x", "z"), ("bob", "z", "x")]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, ALL_PAIRS_UP_TO - 1, ALL_PAIRS_UP_TO])
def test_every_pair_of_a_grader_counts_once(count):
    found = triples([("g", number, number / 10) for number in range(count)])
    assert found == [("g", better, worse) for better in range(count) for worse in range(better)]


def test_a_grader_of_thousands_gives_a_sample_of_pairs():
    found = triples([("g", number, number / 200) for number in range(2000)])
    assert len(set(found)) == len(found) == 2000 * (ALL_PAIRS_UP_TO // 2)


def test_loss_and_gradients_by_hand():
    data, preferences = preferences_of(REVIEWS)
    problem = Problem(data, Representation(2), Representation(3))
    # W(ḡ + ann) = (1.5, 0.5) gives x, y and z 1.5, 0 and 1. W(ḡ + bob) = (0.5, 1.5) gives x 0.5 and z -1.
    assert problem.margins(W, V, preferences).tolist() == [1.5, 0.5, -1.5]
    loss, by_w, by_v = problem.loss_and_gradients(W, V, preferences)
    assert loss == 0 + 0.5 + 2.5
    # V(z − x) = (0, -1) times ḡ + ann = (1.5, 0.5), plus V(x − z) = (0, 1) times ḡ + bob = (0.5, 1.5).
    assert by_w.tolist() == [[0, -1], [0, 1]]
    assert by_v.tolist() == [[-1, 1], [0, 0], [1, -1]]


@pytest.mark.parametrize("features", [False, True])
def test_gradients_match_finite_differences(features, monkeypatch):
    monkeypatch.setattr(factorization, "REVIEWS_A_BLOCK", 7)
    random = np.random.default_rng(1)
    data, preferences = preferences_of(simulate(9, 4).reviews)

    def represented(*widths):
        blocks = [
            Features(sparse.csr_array(random.normal(size=(9, width))), random.random(9) < 0.8)
            for width in widths * features
        ]
        return Representation(9, *blocks)

    problem = Problem(data, represented(2), represented(5, 3))
    w, v = (random.normal(0, 0.5, (side.size, 3)) for side in (problem.graders, problem.answers))

    def loss(flat):
        moved = flat[: w.size].reshape(w.shape), flat[w.size :].reshape(v.shape)
        return problem.loss_and_gradients(*moved, preferences)[0]

    _, by_w, by_v = problem.loss_and_gradients(w, v, preferences)
    numerical = approx_fprime(np.r_[w.ravel(), v.ravel()], loss, 1e-6)
    assert np.abs(numerical).max() > 1
    assert np.r_[by_w.ravel(), by_v.ravel()] == pytest.approx(numerical, abs=1e-4)


def test_average_grader_and_cosines_by_hand():
    graders = np.array([[3.0, 4], [3, -4], [-3, 0], [1, 0]])
    fit = Factorization(graders, V, np.array([True, True, True, False]), Settings(), 1, True)
    assert fit.scores.tolist() == (graders @ V.T).mean(axis=0).tolist() == [1, 0, 1]
    assert fit.cosines == pytest.approx([0.6, 0.6, -1, np.nan], nan_ok=True)


def test_schedule_and_grid_are_the_papers():
    assert [learning_rate(0.1, step) for step in (0, 10, 30)] == [1, 0.5, 0.25]
    assert {dimensions for dimensions, _ in GRID} == {2, 10, 50, 100}
    assert sorted({speed for _, speed in GRID}) == pytest.approx([1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1])
    assert len(GRID) == 32


def test_term_document_rows_count_distinct_words_in_any_script():
    words = read_words(["Cat cat CAT sat.", "ｃａｔ 猫犬 किताब", "", None])
    assert words.vocabulary == ["cat", "sat", "猫", "犬", "किताब"]
    assert words.known.tolist() == [True, True, True, False]
    half = 0.5**0.5
    expected = [[half, half, 0, 0, 0], [0.5, 0, 0.5, 0.5, 0.5], [0] * 5, [0] * 5]
    assert term_document_rows(words).toarray() == pytest.approx(np.array(expected))


def test_it_converges_and_words_improve_it():
    made = simulate(300, 3, words=150)
    plain, worded = (
        grade(made.reviews, made.texts, options=Options(method))
        for method in ("factorization-no-words", "factorization")
    )
    assert plain.parameters["factorization_converged"]
    assert worded.parameters["factorization_converged"]
    assert 0.7 < auc_of(by_answer(plain), made.quality) < auc_of(by_answer(worded), made.quality) - 0.01


def test_only_each_graders_order_matters():
    made = simulate(40)
    squeezed = [(grader, answer, score / 2 + grader % 5) for grader, answer, score in made.reviews]
    before, after = (by_answer(grade(each), "factorization_score") for each in (made.reviews, squeezed))
    assert before == after


def test_cosine_grade_is_low_for_a_contrarian_and_undefined_without_preferences():
    made = simulate(60, 8)
    odd = {0: lambda score: 10 - score, 1: lambda score: 7}
    reviews = [(grader, answer, odd.get(grader, float)(score)) for grader, answer, score in made.reviews]
    result = grade(reviews, options=Options("factorization-no-words"))
    cosines = by_grader(result, "cosine_grade")
    assert cosines.pop(1) is None
    assert min(cosines, key=cosines.get) == 0
    assert 0 <= cosines[0] < 5 < np.median(list(cosines.values())) <= 10
    assert by_grader(result)[0] == pytest.approx(cosines[0], abs=1e-4)


def test_grid_search_never_looks_at_staff_scores():
    made, options, steps = simulate(20, 4), Options("factorization", grid_search=True), []
    blind = grade(made.reviews, options=options, progress=steps.append)
    misled = grade(
        made.reviews, staff={key: 10 - true for key, true in made.quality.items()}, options=options
    )
    assert (blind.parameters["dimensions"], blind.parameters["schedule_speed"]) in GRID
    assert 0.6 < blind.parameters["held_out_auc"] <= 1
    assert by_answer(blind, "factorization_score") == by_answer(misled, "factorization_score")
    assert len(steps) > len(GRID)
    assert steps == sorted(steps)


def test_grid_search_needs_enough_preferences():
    assert "no-grid-search" in codes(grade(REVIEWS, options=Options(grid_search=True)))


def test_features_of_answers_help_in_any_unit():
    made = simulate(200, 2)

    def ranking(unit):
        features = {key: [unit * (3 + true), key % 2] for key, true in made.quality.items() if key % 10}
        return by_answer(grade(made.reviews, answer_features=features), "factorization_score")

    without = by_answer(grade(made.reviews), "factorization_score")
    assert auc_of(ranking(1), made.quality) > auc_of(without, made.quality) + 0.1
    assert ranking(1000) == pytest.approx(ranking(1), abs=1e-3)


def test_features_of_graders_let_like_graders_share_evidence():
    made = simulate(300, 3)
    contrary = {key: key % 5 == 0 for key in made.quality}
    reviews = [(who, what, 10 - score if contrary[who] else score) for who, what, score in made.reviews]

    def detection(**features):
        cosines = by_grader(grade(reviews, **features), "cosine_grade")
        return auc_of(cosines, {key: not contrary[key] for key in cosines if cosines[key] is not None})

    assert detection(grader_features={key: [flag] for key, flag in contrary.items()}) > detection() + 0.05


@pytest.mark.parametrize("bad", [[1], [1, np.nan], [[1, 2]]])
def test_bad_features_are_named(bad):
    with pytest.raises(ValueError, match="features of 'y' are not a list of 2 finite numbers"):
        grade(REVIEWS, answer_features={"x": [1, 2], "y": bad})
