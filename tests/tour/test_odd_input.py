"""No field of any form or link, whatever it holds, ends in a server error."""

from urllib.parse import parse_qsl, urljoin, urlsplit

from django.urls import resolve
from lxml import html

from tests.api.world import undone
from tests.tour.routes import candidates, owner_of, page_routes, pages_for

ODD = {"NUL": "a\0b", "huge number": "9" * 30, "other digits": "²", "long": "x" * 70_000}


def requests_offered(page):
    """Each form with each of its buttons, and each link with a query: the method, the path and the fields."""
    document, here = html.fromstring(page.text), page.request["PATH_INFO"]
    for form in document.forms:
        fields = {field.name: "" for field in form.inputs if field.name} | dict(form.form_values())
        fields.pop("csrfmiddlewaretoken", None)
        for button in form.xpath(".//button") or [form]:
            action = button.get("formaction") or form.get("action") or form.get("hx-post") or ""
            pressed = {button.get("name"): button.get("value", "")} if button.get("name") else {}
            method = "post" if form.get("hx-post") else form.method.lower()
            yield method, urlsplit(urljoin(here, action)).path, fields | pressed
    for link in document.xpath("//a[contains(@href, '?')]/@href"):
        target = urlsplit(urljoin(here, link))
        if not target.netloc:
            yield "get", target.path, dict(parse_qsl(target.query))


def test_odd_values_in_any_field(full, client_of):
    tried, crashed = set(), []
    for route in page_routes():
        user = owner_of(route, full)
        client = client_of(user)
        client.raise_request_exception = False
        pages = [
            each
            for each in pages_for(client, route, full)
            if "html" in each["Content-Type"] and each.text.strip()
        ]
        for method, path, fields in (offer for page in pages for offer in requests_offered(page)):
            target = resolve(path).url_name
            for name in fields if target != "account_logout" else ():
                kind = (target, method, name.translate(str.maketrans("", "", "0123456789")))
                for oddity in ODD if kind not in tried else ():
                    cookies = {key: cookie.value for key, cookie in client.cookies.items()}
                    with undone():
                        response = getattr(client, method)(path, fields | {name: ODD[oddity]})
                    client.cookies.load(cookies)
                    if response.status_code >= 500:
                        crashed.append(f"{target} {name} {oddity}: {response.exc_info[1]!r:.100}")
                tried.add(kind)
    assert not crashed, "\n".join(crashed)
    assert len(tried) > 200


def test_odd_values_in_any_address(full, client_of):
    for route in page_routes():
        client, values = client_of(owner_of(route, full)), next(candidates(route, full))
        for name, value in values.items():
            url = route.url(values | {name: 10**30 if isinstance(value, int) else "x" * 5000})
            with undone():
                assert max(client.get(url).status_code, client.post(url).status_code) < 500, route.name
    assert client.get("/assignments/a%00b/").status_code == 404
