from django.test import Client, RequestFactory
from django.urls import reverse
from django.views.defaults import permission_denied, server_error


def test_error_pages_are_ours(db, client):
    request, sign_in = RequestFactory().get("/"), reverse("account_login")
    pages = [
        (client.get(sign_in, headers={"Host": "example.org"}), 400, "could not be read"),
        (client.post(sign_in, {"login": "a" * 3_000_000}), 400, "could not be read"),
        (permission_denied(request, Exception()), 403, "not allowed"),
        (Client(enforce_csrf_checks=True).post(sign_in), 403, "open for too long"),
        (client.get("/nowhere/"), 404, "nothing here"),
        (server_error(request), 500, "went wrong on our side"),
    ]
    for page, status, headline in pages:
        assert (page.status_code, headline in page.text, "css/app.css" in page.text) == (status, True, True)
