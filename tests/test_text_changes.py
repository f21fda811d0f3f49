from hypothesis import given
from hypothesis import strategies as st

from peerassess.text_changes import MAX_CHARACTERS, StretchKind, changes_between

TEXTS = st.lists(st.sampled_from(["a", " of", " steel", "\n", "\n\n", ".", "钢", "  x"]), max_size=40).map(
    "".join
)


def edits(changes):
    return [(each.edit, each.text.strip()) for each in changes.stretches if each.edit != StretchKind.KEPT]


@given(TEXTS, TEXTS, st.sampled_from([0, 20, 10**6]))
def test_both_versions_can_be_read_from_the_changes(before, after, steps):
    stretches = changes_between(before, after, steps).stretches
    if before.strip() == after.strip():
        assert stretches == ()
    else:
        for text, left_out in ((before, StretchKind.ADDED), (after, StretchKind.REMOVED)):
            assert "".join(each.text for each in stretches if each.edit != left_out).strip() == text.strip()


def test_an_essay_with_a_change_in_every_paragraph_shows_just_those_words():
    paragraphs = [" ".join(f"the w{number}x{word}" for word in range(100)) for number in range(30)]
    changes = changes_between("\n\n".join(paragraphs), "\n\n".join(paragraphs).replace("x50 ", "y50 "))
    assert not changes.is_partial
    changed = [each for each in edits(changes) if each[0] != StretchKind.SKIPPED]
    assert changed == [each for n in range(30) for each in [("removed", f"w{n}x50"), ("added", f"w{n}y50")]]
    assert (StretchKind.SKIPPED, "") in edits(changes)


def test_a_change_of_indentation_shows():
    changes = changes_between("if a:\n    b()\nc()", "if a:\n    b()\n    c()")
    assert edits(changes) == [("removed", "c"), ("added", "c")]


def test_texts_that_are_too_costly_or_too_long_to_compare_say_so():
    words = [f"w{number % 150}" for number in range(20_000)]
    assert changes_between(" ".join(words), " ".join(reversed(words))).is_partial
    assert changes_between("a\n" * MAX_CHARACTERS, "a\n" * MAX_CHARACTERS + "b").is_partial
