from random import Random

from clustering import Question, cluster, suggest
from tests.clustering.classes import IDEAS, LEXICAL, PROMPT, idea_of, nonsense, numbered, scores_of, seasons

GRADED = [f"{idea}-{number}" for idea in IDEAS for number in (0, 4, 8)]


def suggested(texts, staff):
    return suggest(Question(texts, PROMPT, IDEAS["tilt"], staff_scores=staff), encoder=LEXICAL)


def scores(hints):
    return {answer: hint.score for answer, hint in hints.answers.items()}


def test_grading_a_quarter_in_order_gives_the_other_scores():
    first = suggested(seasons(), {}).grade_next[:9]
    assert scores(suggested(seasons(), scores_of(first))) == scores_of(seasons())


def test_without_scores_nothing_is_suggested_and_the_order_is_that_of_the_groups():
    question = Question(seasons() | {"blank": ""})
    hints, places = suggest(question, encoder=LEXICAL), cluster(question, encoder=LEXICAL).answers
    assert hints.answers == {}
    assert list(hints.grade_next) == sorted(places, key=lambda answer: places[answer].order)


def test_the_next_answer_is_unlike_those_graded():
    graded = ["tilt-0", "clouds-0"]
    order = suggested(seasons(), scores_of(graded)).grade_next
    assert idea_of(order[0]) == "distance"
    assert sorted([*order, *graded]) == sorted(seasons())


def test_confidence_falls_from_graded_to_identical_to_similar_to_strange():
    texts = seasons() | {"same": seasons()["tilt-0"].upper(), "strange": "Magnets and the Moon do it."}
    hints = suggested(texts, scores_of(GRADED)).answers
    graded, same, similar, strange = (
        hints[name].confidence for name in ("tilt-0", "same", "tilt-1", "strange")
    )
    assert 1 == graded > same > similar > strange > 0


def test_a_graded_answer_keeps_its_score_and_disagreement_lowers_its_copies_confidence():
    hints = suggest(numbered(["tilt"] * 4, staff_scores={0: 2, 1: 8, 2: 8}), encoder=LEXICAL)
    assert scores(hints) == {0: 2, 1: 8, 2: 8, 3: 8}
    assert hints.answers[3].confidence < 0.5


def test_equal_scores_so_far_make_nothing_certain():
    hints = suggested(seasons(), dict.fromkeys(GRADED[:3], 10.0))
    assert set(scores(hints).values()) == {10}
    assert hints.answers["clouds-0"].confidence < hints.answers["tilt-1"].confidence < 1


def test_a_blank_gets_zero_unless_staff_scored_another_blank():
    texts = seasons() | {"blank": "", "empty": " "}
    assert scores(suggested(texts, {"tilt-0": 10}))["blank"] == 0
    assert scores(suggested(texts, {"empty": 1})) == {"blank": 1, "empty": 1}


def test_peer_scores_guide_suggestions_where_the_words_say_nothing():
    random = Random(0)
    texts = [nonsense(8, seed) for seed in range(60)]
    truth = {answer: random.choice([2, 8]) for answer in range(60)}
    peers = {answer: score + random.uniform(-1, 2) for answer, score in truth.items()}
    staff = {answer: truth[answer] for answer in range(12)}

    def wrong(**more):
        hints = suggest(numbered(texts, staff_scores=staff, **more), encoder=LEXICAL)
        return sum(score != truth[answer] for answer, score in scores(hints).items())

    assert wrong(peer_scores=peers) < wrong() / 2


def test_a_fine_scale_is_suggested_from_the_scores_given():
    staff = {answer: answer / 7 for answer in range(60)}
    hints = suggest(numbered([nonsense(4, seed) for seed in range(70)], staff_scores=staff), encoder=LEXICAL)
    assert len(hints.answers) == 70
    assert set(scores(hints).values()) == set(staff.values())
