"""Students who each act every ten seconds, and keep a ledger of what the site acknowledged."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import gevent
from locust import FastHttpUser, events, task
from urllib3 import encode_multipart_formdata

PLAN_FILE = Path(os.environ["LOAD_PLAN"])
PLAN = json.loads(PLAN_FILE.read_text())
CSRF_TOKEN = "x" * 32
ledgers: dict[str, dict[str, Any]] = {}
failures: list[str] = []
delays: list[float] = []  # How long after its time each action was over.
finished: list[str] = []
start: list[float] = []


class Student(FastHttpUser):
    network_timeout = 120

    @task
    def evening(self) -> None:
        """The timetable is fixed, so a slow site is not spared any work: whoever is late catches up."""
        self.own = own = PLAN["students"].pop()
        self.headers = {
            "Cookie": f"sessionid={own['session']}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
        }
        self.ledger = ledgers[own["id"]] = own["ledger"]
        self.random = Random(own["id"])
        start.append(time.monotonic())
        actions = islice(cycle(PLAN["actions"]), own["first_action"], None)
        for second in range(0, PLAN["seconds"], PLAN["pace"]):
            due = start[0] + own["arrives"] + second
            gevent.sleep(max(0, due - time.monotonic()))
            try:
                getattr(self, action := next(actions))()
            except Exception as error:
                failures.append(f"{action}: {error!r}")
                break
            if action != "upload":  # Which students do not wait for.
                delays.append(time.monotonic() - due)
        finished.append(own["id"])
        if not PLAN["students"] and len(finished) == len(ledgers):
            gevent.spawn(self.environment.runner.quit)
        gevent.sleep(3600)

    def send(self, name: str, path: str, status: int, form: Any = None, **headers: str) -> Any:
        options = {"name": name, "headers": self.headers | headers, "allow_redirects": False, "data": form}
        response = self.client.request("GET" if form is None else "POST", path, **options)
        assert response.status_code == status, f"{name} answered {response.status_code}"
        return response

    @contextmanager
    def acknowledged(self, name: str, path: str, form: dict[str, Any]) -> Iterator[str]:
        """Post a form, yield where it leads and then, as a browser would, load that page."""
        following = self.send(name, path, 302, form | {"form-id": self.random.random()}).headers["Location"]
        yield following
        self.send(f"page after {name}", following, 200)

    def typed(self) -> dict[str, Any]:
        return {PLAN["answer_field"]: self.ledger["draft"], "revision": self.ledger["revision"]}

    def autosave(self) -> None:
        self.ledger["draft"] += "".join(f"word{self.random.randrange(3000)}, " for _ in range(25)) + "so."
        saved = self.send("autosave", PLAN["autosave"], 200, self.typed())
        self.ledger["revision"] = saved.json()["revision"]

    def upload(self) -> None:
        """Those who have nothing to upload go on writing."""
        if self.random.random() > PLAN["uploading"]:
            return self.autosave()
        name = f"report{len(self.ledger['files'])}.pdf"
        body, kind = encode_multipart_formdata({"file": (name, Path(PLAN["file"]).read_bytes())})
        self.send("upload", PLAN["upload"], 200, body, **{"Content-Type": kind})
        return self.ledger["files"].append(name)

    def hand_in(self) -> None:
        with self.acknowledged("hand in", PLAN["work"], self.typed() | {"action": "hand-in"}):
            self.ledger["hand_ins"].append(self.ledger["draft"])

    def lease(self) -> None:
        with self.acknowledged("next review", PLAN["next"], {"review": ""}) as review_url:
            self.own["review_url"] = review_url
            self.ledger["reviews"][self.review_id] = None

    @property
    def review_id(self) -> str:
        return self.own["review_url"].split("/")[-2]

    def comment(self) -> None:
        key, start = f"comment{len(self.ledger['comments'])}", self.random.randrange(500)
        anchor = json.dumps({"kind": "words", "start": start, "end": start + 40})
        form = {"key": key, "text": f"What does this follow from? {time.time()}", "anchor": anchor}
        self.send("comment on a passage", self.own["review_url"] + PLAN["comment"], 200, form)
        self.ledger["comments"].append([self.review_id, form["text"], start])

    def finish(self) -> None:
        comment = f"Written at {time.time()}"
        levels = {field: self.random.choice(ids) for field, ids in PLAN["levels"].items()}
        form = levels | {PLAN["comment_field"]: comment}
        with self.acknowledged("finish review", self.own["review_url"], form):
            self.ledger["reviews"][self.review_id] = [comment, sorted(levels.values())]


@events.quitting.add_listener
def keep_outcome(environment: Any, **details: Any) -> None:
    times = {
        each.name: [
            each.num_requests,
            *(each.get_response_time_percentile(share) / 1000 for share in (0.5, 0.95)),
        ]
        for each in (*environment.stats.entries.values(), environment.stats.total)
    }
    outcome = {"ledgers": ledgers, "failures": failures, "delays": delays, "times": times}
    PLAN_FILE.with_name("outcome.json").write_text(json.dumps(outcome))
