"""Reading a page as a person would."""

from lxml import html


def text_of(response):
    assert response.status_code == 200
    return _words(_main(response))


def rows_of(response):
    """The cells of each row in the page's tables, headings aside."""
    rows = _main(response).xpath(".//tr[not(parent::thead)]")
    return [[_words(cell) for cell in row] for row in rows]


def _main(response):
    return html.fromstring(response.text).get_element_by_id("main")


def _words(element):
    return " ".join(" ".join(element.itertext()).split())
