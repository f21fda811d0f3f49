"""A small course, and what its people have been told. It knows none of the site's rules."""

import re
from collections import defaultdict
from datetime import timedelta
from itertools import count

from django.test import Client
from django.utils import timezone

from tests.api.clients import Caller
from tests.factories import make_assignment, make_course, make_member
from tests.reviews.pages import url

TEAMS = ["Red", "Blue", "Green"]
NAMES = ["Ada Okoye", "Ben Lindqvist", "Chloe Dubois", "Dev Raman", "Eun Sato", "Femi Novak"]


def words_in(text):
    """Whatever a student types is a word that occurs nowhere else."""
    return set(re.findall(r"\bword\d+\b", text))


class Participant:
    def __init__(self, member):
        self.member, self.api, self.browser = member, Caller(member), Client()
        self.browser.force_login(member.user)
        self.is_dropped = False
        self.tab = None  # The editor's form as they left it open.
        self.written = set()  # The words that the site said it had saved or kept.
        self.seen = set()  # The words that it has shown them as their own or their team's.
        self.receipts = defaultdict(set)  # With the words that each must show.
        self.in_receipts = {}  # The words that each receipt showed when they opened it.
        self.released = None  # Their grade as it was pinned.
        self.result = None  # And as they were last shown it.

    def __repr__(self):
        return self.member.name


class History:
    def __init__(self, random, clock, *, in_teams):
        self.random, self.clock, self.log = random, clock, []
        course, now = make_course(), timezone.now()
        teams = [None, *(course.teams.create(name=name) for name in TEAMS)]
        self.staff = Participant(make_member(course, "instructor"))
        self.everyone = [
            Participant(make_member(course, name=name, team=random.choice(teams))) for name in NAMES
        ]
        self.assignment = make_assignment(
            course,
            questions=2,
            in_teams=in_teams,
            submit_by=now + timedelta(days=2),
            review_by=now + timedelta(days=4),
            late_until=random.choice([None, None, now + timedelta(hours=66)]),
            late_penalty=10,
            grace_minutes=random.choice([0, 120]),
            reviews_required=2,
            allocation=random.choice(["on-demand", "in-advance"]),
            helpfulness_weight=random.choice([0, 50, 50]),
            method="mean",
            use_text=False,
        )
        self.questions = list(self.assignment.questions.values_list("pk", flat=True))
        self.ids = {"assignment_id": self.assignment.public_id, "course_id": course.public_id}
        self.words = (f"word{number}" for number in count())
        self.in_drafts = {}  # The words that each draft held after the last step.
        self.counted_ratings = {}  # By author, as they were when that author's grade was first released.
        self.comments = {}  # By the id of each comment on a passage, the word that it is on.
        self.has_ended = False
        self.begin_step()

    def begin_step(self):
        self.assignment.refresh_from_db()
        self.may_change_grades = []  # Of those for whom staff asked for it in this step.
        self.concerned = []
        self._pages = {}

    @property
    def students(self):
        return [each for each in self.everyone if not each.is_dropped]

    def page(self, reader, route, *ids):
        """Read once after each step, however many invariants look at it."""
        address = "/" if route == "home" else url(route, self.assignment, *ids)
        if (reader, address) not in self._pages:
            response = self._pages[reader, address] = reader.browser.get(address)
            assert response.status_code == 200, (reader, address)
        return self._pages[reader, address]

    def call(self, caller, operation, body=None, **ids):
        """The answer, or None for a refusal. Anything else is a fault."""
        response = caller.api.send(operation, body, **self.ids | ids)
        assert response.status_code < 300 or response.status_code in (400, 404, 409), response.content
        if response.status_code >= 400:
            assert response.json()["code"] != "invalid", response.content
            self.log.append(f"    {operation}: {response.json()['message']}")
            return None
        answer = response.json() if response.content else {}
        return answer["results"] if operation.startswith("list_") else answer
