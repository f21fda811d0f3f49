"""A small course, and what its people have been told. It knows none of the site's rules."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

from django.test import Client
from django.utils import timezone

from peerassess.reviews.asked_comments import set_prompts
from peerassess.submissions.models import CHANGE_NOTE
from peerassess.workflows.copying import link_revision
from tests.api.clients import Caller
from tests.factories import (
    make_assignment,
    make_course,
    make_member,
    make_question,
    make_review,
    make_submission,
)
from tests.reviews.pages import url

TEAMS = ["Red", "Blue", "Green"]
NAMES = ["Ada Okoye", "Ben Lindqvist", "Chloe Dubois", "Dev Raman", "Eun Sato", "Femi Novak"]

MIN_COMMENT_WORDS = 4


def words_in(text):
    """Whatever a student types is a word that occurs nowhere else."""
    return set(re.findall(r"\bword\d+\b", text))


def remarks_in(text):
    """The same for a comment, a reply or a private note."""
    return set(re.findall(r"\bremark\d+\b", text))


@dataclass
class WrittenReview:
    """As its reviewer was last told that it is saved."""

    reviewer: "Participant"
    on_passages: set = field(default_factory=set)
    others: set = field(default_factory=set)  # On criteria, prompts and whole answers. Empty until finished.
    is_excluded: bool = False
    is_flagged: bool = False
    replies: dict = field(default_factory=dict)  # By author.

    @property
    def for_author(self):
        return self.on_passages | self.others if self.others and not self.is_excluded else set()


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
        self.private_notes = set()  # All that they have told staff about their team.

    def __repr__(self):
        return self.member.name


class History:
    def __init__(self, random, clock, *, in_teams, mode, is_revision):
        self.random, self.clock, self.log = random, clock, []
        course, now = make_course(), timezone.now()
        teams = [None, *(course.teams.create(name=name) for name in TEAMS)]
        self.staff = Participant(make_member(course, "instructor"))
        self.everyone = [
            Participant(make_member(course, name=name, team=random.choice(teams))) for name in NAMES
        ]
        self.assignment = make_assignment(
            course,
            mode=mode,
            in_teams=in_teams,
            rates_teammates=in_teams,
            teammate_days=random.choice([3, 5]),
            min_comment_words=MIN_COMMENT_WORDS,
            asks_criterion_comments=True,
            gives_credit=mode == "feedback",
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
        self.assignment.questions.update(points=10)
        with_rubric = make_question(self.assignment, rubric=True)
        set_prompts(with_rubric, ["What is the strongest point?"])
        self.levels = [[level.pk for level in each.levels.all()] for each in with_rubric.criteria.all()]
        self.questions = list(self.assignment.questions.values_list("pk", flat=True))
        self.fields = self.questions + [CHANGE_NOTE] * is_revision
        self.ids = {"assignment_id": self.assignment.public_id, "course_id": course.public_id}
        self.words = (f"word{number}" for number in count())
        self.in_drafts = {}  # The words that each draft held after the last step.
        self.counted_ratings = {}  # By author, as they were when that author's grade was first released.
        self.comments = {}  # By the id of each comment on a passage, the word that it is on.
        self.remarks = (f"remark{number}" for number in count())
        self.reviews = {}  # Each `WrittenReview`, by its id.
        self.seen_by_then = {}  # By finished review, the words that its reviewer had been shown as their own.
        self.earlier = {}  # By each word of a draft that is revised, the remark that was made on that draft.
        self.teammate_ratings = {}  # By the ids of hand-in and rater: the values by member id, and the note.
        self.items = {}  # The points of each rubric item that is not deleted.
        self.item_changes = []  # The id of each that can be undone, with the items as they were before it.
        self.ticked = {}  # By answer id, the items that staff last ticked.
        self.has_ended = False
        if is_revision:
            self._add_the_earlier_round()
        self.begin_step()

    def _add_the_earlier_round(self):
        """The last student missed it, unless their team handed in."""
        revision, teams = self.assignment, defaultdict(list)
        first = make_assignment(
            revision.course, "grading", 2, title="Draft", mode="feedback", in_teams=revision.in_teams
        )
        for each in self.everyone:
            teams[(revision.in_teams and each.member.team) or each].append(each)
        teams.pop(self.everyone[-1], None)
        for authors in teams.values():
            word, remark = next(self.words), next(self.remarks)
            team = authors[0].member.team if revision.in_teams else None
            signed = f"{word}, by {authors[0]}."
            work = make_submission(first, *(each.member for each in authors), text=signed, team=team)
            reviewer = self.random.choice([each for each in self.everyone if each not in authors])
            make_review(work, reviewer.member, comment=f"{remark}, says {reviewer}.")
            self.earlier[word] = remark
            for each in authors:
                each.seen.add(word)
        questions = zip(revision.questions.all(), first.questions.all(), strict=True)
        link_revision(revision, first, questions, same_reviewers=self.random.random() < 0.7)

    def begin_step(self):
        self.assignment.refresh_from_db()
        self.may_change_grades = []  # Of those for whom staff asked for it in this step.
        self.concerned = []
        self._pages = {}

    @property
    def students(self):
        return [each for each in self.everyone if not each.is_dropped]

    def named_in(self, text):
        return {each for each in self.everyone if any(part in text for part in each.member.name.split())}

    def result(self, student):
        """Read once after each step, like a page."""
        if (student, "result") not in self._pages:
            self._pages[student, "result"] = self.call(student, "get_result")
        return self._pages[student, "result"]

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
