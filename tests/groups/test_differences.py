import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerassess.groups.differences import Wording


def marked(wording, text):
    return [span.text for span in wording.spans(text) if span.difference]


@pytest.mark.parametrize(
    ("typical", "text", "differences"),
    [
        ("The bulb is connected.", "the BULB is not at all connected", ["not at all"]),
        ("x < 1", "x > 1", [">"]),
        ("地球自转", "地球公转", ["公"]),
        ("سلوك غير قانوني", "سلوك غير أخلاقي", ["أخلاقي"]),
        ("yes 👍", "yes 👎", ["👎"]),
    ],
)
def test_words_that_the_typical_answer_lacks_are_marked(typical, text, differences):
    assert marked(Wording.of(typical), text) == differences


def test_what_many_say_is_no_difference_and_what_all_say_is_missed():
    others = ["it is not closed", "it is not shut", "not shut", "it is not shut now", "it is closed"]
    wording = Wording.of("it is not closed", others)
    assert marked(wording, "it is not shut now") == ["now"]
    assert wording.lacking("it is closed") == ["not"]


def test_a_variant_that_several_use_is_marked_more_lightly():
    wording = Wording.of("from England", ["from England"] * 16 + ["from Britain"] * 3 + ["from Spain"])
    assert wording.spans("from Britain Spain") == [
        ("from ", ""),
        ("Britain", "common"),
        (" ", ""),
        ("Spain", "rare"),
    ]


@given(st.text(), st.text())
def test_no_character_is_lost(typical, text):
    assert "".join(span.text for span in Wording.of(typical).spans(text)) == text
