import pytest

from clustering import cluster
from tests.clustering.classes import LEXICAL, nonsense, numbered

ESSAY = nonsense(62, seed=100)


def copies(texts, **more):
    others = [nonsense(60, seed) for seed in range(10)]
    found = cluster(numbered([*texts, *others], **more), encoder=LEXICAL).near_copies
    return [({pair.first, pair.second}, pair.overlap) for pair in found]


def test_a_long_answer_with_a_word_changed_is_pointed_out():
    changed = ESSAY.replace(ESSAY.split()[30], "different")
    # Each has 60 runs of three words, and the change touches 3.
    assert copies([ESSAY, changed]) == [({0, 1}, pytest.approx(57 / 63))]


def test_many_copies_are_a_chain_and_not_all_pairs():
    assert copies([ESSAY] * 4) == [({0, 1}, 1), ({1, 2}, 1), ({2, 3}, 1)]


def test_short_answers_may_coincide():
    assert copies(["The axis of the Earth is tilted."] * 2) == []


def test_sharing_half_is_no_copy():
    assert copies([f"{ESSAY} {nonsense(60, seed)}" for seed in (101, 102)]) == []


def test_quoting_the_prompt_is_no_copy():
    texts = [f"{ESSAY} yes", f"{ESSAY} no"]
    assert len(copies(texts)) == 1
    assert copies(texts, prompt=ESSAY) == []


def test_copies_are_found_in_a_script_without_spaces():
    text = "地球的自转轴相对于公转轨道面是倾斜的所以一年之中太阳直射点在南北回归线之间来回移动从而形成了四季"
    assert [pair for pair, _ in copies([text, f"我觉得{text}"])] == [{0, 1}]
