"""A teacher meets the terms of the models only where a method is chosen or inspected."""

import re

from lxml import html

from peerassess.assignments.models import Assignment
from peerassess.runs.models import Run
from peerassess.workflows.setup import AS_PUBLISHED
from tests.tour.routes import owner_of, page_routes, pages_for

MODEL_TERMS = re.compile(
    r"factoriz|xlm|spectral|fasttext|k-?means|agglomer|cluster|encoder|embedding|lexical|consensus|\bauc\b",
    re.IGNORECASE,
)
WHERE_METHODS_ARE = {"staff-setup-methods", "staff-runs", "staff-runs-run"}
SPOKEN = (
    "//title/text() | //main//text() | //main//@aria-label | //main//@placeholder | //main//@data-confirm"
)


def words_on(page):
    is_html = page["Content-Type"].startswith("text/html") and not page.streaming and page.content
    return " ".join(html.fromstring(page.text).xpath(SPOKEN)) if is_html else ""


def test_model_terms_stay_on_the_pages_about_methods(full, client_of):
    Assignment.objects.update(method=AS_PUBLISHED["method"], algorithm=AS_PUBLISHED["algorithm"])
    Run.objects.filter(kind="grading").update(method=AS_PUBLISHED["method"])
    found = {}
    for route in (each for each in page_routes() if each.rule.name in ("course", "assignment", "signed in")):
        for page in pages_for(client_of(owner_of(route, full)), route, full):
            if terms := MODEL_TERMS.findall(words_on(page)):
                found[route.name] = terms
    assert found.keys() == WHERE_METHODS_ARE, found
