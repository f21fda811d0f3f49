"""Reading a page as a person would."""

from lxml import html

from peerassess.accounts.models import User


def text_of(response):
    assert response.status_code == 200
    return _words(_main(response))


def rows_of(response):
    """The cells of each row in the page's tables, headings aside."""
    rows = _main(response).xpath(".//tr[not(parent::thead)]")
    return [[_words(cell) for cell in row] for row in rows]


def signed_in(response):
    """Who is signed in, if anyone, in the browser that got this page."""
    return User.objects.filter(pk=response.client.session.get("_auth_user_id")).first()


def _main(response):
    return html.fromstring(response.text).get_element_by_id("main")


def _words(element):
    return " ".join(" ".join(element.itertext()).split())
