import pytest

from clustering.likeness import LONGEST, likeness_to

TYPICAL = "Because steel has a higher strength than iron at 20 degrees"


def is_close(text, typical=TYPICAL):
    return likeness_to(typical, [text])[0].is_close


@pytest.mark.parametrize(
    "text",
    [
        "because  steel has a higher strength than iron, at 20 degrees.",
        "Steel has higher strength than iron at 20 degrees",
        "Because steel has a much higher strength than iron at 20 degrees",
        "Because steel has a higher strenght than iron at 20 degres",
    ],
)
def test_a_few_words_more_or_fewer_and_slips_are_close(text):
    assert is_close(text)


@pytest.mark.parametrize(
    "text",
    [
        "Because steel has a lower strength than iron at 20 degrees",
        "Because iron has a higher strength than steel at 20 degrees",
        "Because steel has not a higher strength than iron at 20 degrees",
        "Because steel has a higher strength than iron at 200 degrees",
        "Because steel has a higher strength than iron at -20 degrees",
        "Because steel has a higher strength than iron at degrees",
        f"{TYPICAL}, which is so since its atoms are heavier and magnetic",
        "Because steel",
        "",
    ],
)
def test_what_may_mean_something_else_is_not_close(text):
    assert not is_close(text)
    assert not is_close(TYPICAL, text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The gas is CO", "The gas is Co"),
        ("The key is symmetric", "The key is asymmetric"),
        ("It is 100000", "It is 100001"),
        ("Those two ends are joined", "Those two ends aren’t joined"),
        ("Der Schalter ist geschlossen", "Der Schalter ist nicht geschlossen"),
        ("因为地轴是倾斜的", "因为地轴不是倾斜的"),
    ],
)
def test_small_differences_that_matter(one, other):
    assert not is_close(other, one)


def test_long_answers_that_begin_alike_are_not_close():
    beginning = "So it goes. " * LONGEST
    (likeness,) = likeness_to(f"{beginning}Yes", [f"{beginning}No"])
    assert likeness == (1, False)
