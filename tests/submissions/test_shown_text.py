from hypothesis import given
from hypothesis import strategies as st

from peerassess.submissions.contents import HtmlBlock, MarkdownBlock
from peerassess.submissions.names import MASK, Names
from peerassess.submissions.shown_text import differences, same_range, shown_text

NAMES = Names(["Ada Lovelace", "王小明"])
FILLER = st.lists(
    st.sampled_from(["the ", "tide ", "潮", "👩‍🔬", ". ", "\n", "name ", "hidden "]), min_size=5
)


def test_it_is_the_text_without_its_markup():
    assert shown_text(MarkdownBlock("**a** <b> $x^2$\nc\n\nd")) == "a <b> x2\nc\n\nd\n\n"
    assert shown_text(HtmlBlock("<p>a&amp;<br>b</p><ul><li>c</li></ul><script>d</script>")) == "a&\nb\nc\n"


@given(st.lists(st.tuples(FILLER, st.sampled_from(NAMES.names)), max_size=6), st.integers(0, 6))
def test_words_keep_their_place_however_many_names_are_hidden_around_them(parts, place):
    pieces = [f"{''.join(filler)} {name} " for filler, name in parts]
    pieces.insert(place, "as the MARKED words show ")
    text = "".join(pieces)
    for one, other in [(text, NAMES.mask(text)), (NAMES.mask(text), text)]:
        start = one.index("MARKED")
        assert same_range(start, start + 6, differences(one, other))[0] == other.index("MARKED")


def test_a_part_of_a_hidden_name_stands_for_all_of_it():
    masked, text = f"By {MASK}.", "By Ada Lovelace."
    assert same_range(5, 7, differences(masked, text)) == (3, 15)
    assert same_range(0, 3, differences(masked, text)) == (0, 3)
    assert same_range(15, 16, differences(text, masked)) == (16, 17)
