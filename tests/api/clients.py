"""Calling the API as a script would, by the operations' ids."""

from functools import cache

from rest_framework.test import APIClient

from peerassess.accounts.tokens import issue_token


@cache
def schema():
    return APIClient().get("/api/v1/schema/").json()


@cache
def operations():
    """By id: the method, the path with its {placeholders}, and what the schema says."""
    return {
        described["operationId"]: (method.upper(), path, described)
        for path, methods in schema()["paths"].items()
        for method, described in methods.items()
    }


class Caller(APIClient):
    def __init__(self, person):
        super().__init__()
        self.key = issue_token(getattr(person, "user", person), "tests")
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {self.key}")

    def send(self, operation_id, body=None, /, **ids):
        """For a GET, `body` is the query."""
        method, path, described = operations()[operation_id]
        is_upload = "multipart/form-data" in described.get("requestBody", {}).get("content", {})
        options = {} if method == "GET" else {"format": "multipart" if is_upload else "json"}
        return getattr(self, method.lower())(path.format(**ids), body, **options)

    def do(self, operation_id, body=None, /, **ids):
        """It must succeed. Of a list, the rows of its first page."""
        response = self.send(operation_id, body, **ids)
        assert response.status_code < 300, (operation_id, response.content)
        if response.status_code == 204:
            return None
        return response.json()["results"] if operation_id.startswith("list_") else response.json()


def error_of(response):
    error = response.json()
    assert error.keys() == {"code", "message", "details"}
    return response.status_code, error["code"]
