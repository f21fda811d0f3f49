import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from peerassess.markup import HTML_TAGS, MATH_TAGS, check_markdown, checked_text, render_markdown
from peerassess.refusals import Refused


def rendered(text):
    return html.fragment_fromstring(render_markdown(text), create_parent="div")


def test_math_code_and_tables_are_typeset():
    page = rendered("$x^2$\n\n$$\n\\frac{a}{b}\n$$\n\n```python\ndef f(): ...\n```\n\n| n |\n|--:|\n| 1 |")
    assert page.xpath("p/math/msup")
    assert page.xpath(".//math[@display='block']/mfrac")
    assert page.xpath(".//pre//span[@class='code-k']/text()") == ["def"]
    assert page.xpath(".//td[@class='align-right']/text()") == ["1"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "List<String> a; if (a < b && b > c) return",
        "It costs $5, or $6 with tax.",
        "[click](javascript:alert(1))",
        "{{ secret }} {% debug %}",
    ],
)
def test_text_stays_text(text):
    (paragraph,) = rendered(text)
    assert (paragraph.text, len(paragraph)) == (text, 0)


def test_a_remote_picture_is_only_a_link():
    page = rendered("![my plot](https://example.org/plot.png) [sign out](/accounts/logout/)")
    assert not page.xpath(".//*[@src]")
    assert [(link.text, link.get("href")) for link in page.iter("a")] == [
        ("my plot", "https://example.org/plot.png"),
        ("sign out", None),
    ]
    assert "noreferrer" in page.find(".//a").get("rel")


def test_each_paragraph_has_its_own_direction():
    assert [block.get("dir") for block in rendered("مرحبا بالعالم\n\nHello\n\n- שלום")] == ["auto"] * 3


@pytest.mark.parametrize("latex", [r"\nosuch{<b>}", r"\newcommand{\a}{\a\a}\a", r"\frac{1"])
def test_a_formula_that_cannot_be_read_is_shown_as_typed(latex):
    assert rendered(f"${latex}$").xpath(".//code/text()") == [latex]


def test_unclosed_brackets_do_not_hold_up_a_formula():
    assert rendered(f"${'(' * 500}$").text_content().strip() == "(" * 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">" * 5000 + " deep", "nested more than 20"),
        ("- " * 30 + "deep", "nested more than 20"),
        ("*" * 200 + "deep" + "*" * 200, "nested more than 20"),
        ("$" + "{" * 900 + "x" + "}" * 900 + "$", "nested more than 30"),
        ("$" + r"\sqrt" * 300 + " x$", "nested more than 30"),
        ("$" + r"\left(" * 100 + "x" + r"\right)" * 100 + "$", "nested more than 30"),
        ("$" + "x+" * 1500 + "x$", "longer than 2000"),
        ("[" * 5000, "more than 3000"),
        ("|a" * 100 + "|\n" + "|-" * 100 + "|\n" + "a\n" * 120, "too many table cells"),
    ],
    ids=["quotes", "lists", "emphasis", "braces", "roots", "fences", "formula", "brackets", "cells"],
)
def test_what_cannot_be_shown_is_refused_and_if_imported_shown_as_typed(text, cause):
    with pytest.raises(Refused, match=cause):
        check_markdown(text)
    assert rendered(text).text_content() == text


def test_real_nesting_is_far_below_the_limits():
    fraction = r"1+\frac{1}{" * 8 + r"\left(\sqrt{x_{i}^{2}}\right)" + "}" * 8
    page = rendered("".join(f"{'  ' * depth}- item\n" for depth in range(6)) + f"\n$${fraction}$$")
    assert (len(page.xpath(".//ul")), len(page.xpath(".//mfrac"))) == (6, 8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\nb\0", "Line 2 .* \\(NUL\\)"), ("\ud800", "U\\+D800"), ("a" * 11, "11 characters")],
)
def test_text_that_cannot_be_stored_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        checked_text(text, 10)


PIECES = r"""<b> <script> <math> <svg> $ $$ ` ``` * [ ]( ) ![ | --- > # " \text{ } \color{red} \href{
    \hspace{1em} \begin{matrix} \end{matrix} & javascript: https://a.example onclick= x"""


@given(st.lists(st.sampled_from([*PIECES.split(), "\n", " "]), max_size=30).map("".join))
def test_nothing_typed_can_run_load_or_restyle(text):
    for element in rendered(text).iter():
        assert element.tag in {*HTML_TAGS.split(), *MATH_TAGS.split()}
        assert not [name for name in element.attrib if name.startswith(("on", "src", "style", "id"))]
        assert element.get("href", "https:").startswith("https:")
