"""A small web server on 127.0.0.1, and the signatures, for tests that play another party."""

import json
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@cache
def rsa_key(name):
    return RSAKey.generate_key(2048, {"kid": name, "alg": "RS256", "use": "sig"})


def signed(claims, key):
    """By joserfc, which shares no code with the PyJWT that the site uses."""
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Answer(Exception):
    """Return it or raise it. Text goes out as a page, and anything else as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def require(condition, status, complaint):
    if not condition:
        raise Answer(status, {"error": complaint})


class Server:
    """A request for /name/… is answered by the method `get_name` or `post_name`."""

    def __init__(self):
        self.asked, self.mishaps = [], {}
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.http.party = self
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.http.shutdown()
        self.http.server_close()

    def requests_for(self, part):
        return [each for each in self.asked if part in each.path]

    def answer(self, asked):
        """`mishaps` holds, by a part of the path, what to do once each in place of the usual answer."""
        self.asked.append(asked)
        name = asked.path.split("/")[1].strip(".").replace("-", "_")
        usual = getattr(self, f"{asked.method.lower()}_{name}", lambda asked: Answer(404))
        try:
            for part, queue in self.mishaps.items():
                if part in asked.path and queue and (mishap := queue.pop(0)):
                    return mishap if isinstance(mishap, Answer) else mishap(lambda: usual(asked))
            return usual(asked)
        except Answer as answer:
            return answer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        if (answer := self.server.party.answer(asked)) is None:
            return  # Hangs up without a word.
        is_page = isinstance(answer.body, str)
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/html; charset=utf-8" if is_page else "application/json")
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((answer.body if is_page else json.dumps(answer.body)).encode())

    do_POST = do_GET

    def log_message(self, *details):
        pass
