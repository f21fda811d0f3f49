from dataclasses import replace

import pytest

from clustering import (
    Encoder,
    EncoderUnavailable,
    NeedMoreScores,
    Question,
    cluster,
    fine_tune,
    training_answers,
)
from clustering.encoders import FINETUNED_WEIGHTS, pretrained
from clustering.progress import unreported
from tests.clustering.classes import members, needs_neural, numbered, seasons

UNGRADED = Question(seasons())


def with_scores(answers, score):
    return replace(UNGRADED, staff_scores=dict.fromkeys(answers, score))


def test_five_random_answers_of_each_question_are_asked_for():
    many, few = training_answers([UNGRADED, Question({"a": "tilt", "b": "TILT", "c": "", "d": "clouds"})])
    assert len({*many}) == 5
    assert {*few} == {"a", "d"}
    assert training_answers([UNGRADED], seed=1) != [many]


def test_answers_already_graded_are_used_first():
    (chosen,) = training_answers([with_scores(["tilt-3", "clouds-7"], 5)])
    assert {*chosen[:2]} == {"tilt-3", "clouds-7"}


def test_training_waits_for_the_scores(tmp_path):
    (five,) = training_answers([UNGRADED])
    with pytest.raises(NeedMoreScores, match="So far 2 of 5"):
        fine_tune([with_scores(five[:2], 5)], tmp_path)


def test_if_all_have_the_same_whole_points_more_are_asked_for_until_one_differs(tmp_path):
    (five,) = training_answers([UNGRADED])
    alike = replace(UNGRADED, staff_scores=dict(zip(five, [6.5, 7, 7, 7, 7.4], strict=True)))
    with pytest.raises(NeedMoreScores, match="same score"):
        fine_tune([alike], tmp_path)
    (six,) = training_answers([alike])
    assert six[:5] == five

    (more,) = training_answers([with_scores(six, 7)])
    assert more[-1] not in six
    mixed = replace(UNGRADED, staff_scores=dict.fromkeys(six, 7) | {more[-1]: 0})
    assert {mixed.staff_scores[answer] for answer in training_answers([mixed])[0]} == {0, 7}


@needs_neural
def test_an_untrained_model_is_refused(tmp_path):
    with pytest.raises(EncoderUnavailable, match="Train one on staff scores first"):
        cluster(UNGRADED, encoder=Encoder("xlm-r-finetuned", str(tmp_path)))


@needs_neural
def test_xlm_r_learns_to_group_by_grade(tmp_path):
    from safetensors import safe_open

    texts = ["the tilt", "tilted axis", "axial tilt", "no idea", "I forgot"]
    question = numbered(texts, staff_scores=dict(enumerate([10, 10, 10, 0, 0])))
    shares = []
    fine_tune([question], tmp_path, progress=shares.append)
    assert shares[-1] == 1

    tuned = Encoder("xlm-r-finetuned", str(tmp_path))
    vectors = pretrained.encode(texts, tuned, unreported)
    assert vectors.shape == (5, 512)
    assert vectors.min() == 0
    assert members(cluster(question, encoder=tuned, groups=2, algorithm="k-means")) == [{0, 1, 2}, {3, 4}]
    with safe_open(tmp_path / FINETUNED_WEIGHTS, framework="pt") as saved:
        assert "body.encoder.layer.0.attention.self.query.weight" in saved.keys()  # noqa: SIM118
    (tmp_path / FINETUNED_WEIGHTS).unlink()
