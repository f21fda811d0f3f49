"""Nothing that a student can read names a peer, or tells what is not theirs to know yet."""

from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.db.models import F
from django.utils import timezone

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.models import Level
from peerassess.grades.models import TeammateRating
from peerassess.grades.releasing.preview import holding_back, preview_release
from peerassess.grades.releasing.releases import release_grades
from peerassess.grades.teammates.decisions import change_factor
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.reviews.asked_comments import set_prompts
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Rating, Score
from peerassess.reviews.moderation import exclude_review, remove_reply, resolve_flag
from peerassess.reviews.staff_scores import score_answer
from peerassess.workflows.item_changes import add_item, change_item, delete_item
from peerassess.workflows.reminders import queue_reminders
from peerassess.workflows.revising import add_revision
from peerassess.workflows.setup import publish
from tests.api.clients import Caller
from tests.api.world import undone
from tests.factories import make_assignment
from tests.grades.classes import give_score, make_run, release
from tests.scenarios.onlooker import Onlooker
from tests.scenarios.signing_class import REVIEW, STAFF, SigningClass, signature
from tests.tour.course import FullCourse
from tests.tour.routes import page_routes, pages_for

# Reviewer and author. The first student, who looks, never gets the work of the last.
PAIRS = [(0, 1), (0, 2), (2, 0), (3, 0), (3, 1), (1, 3)]


def test_no_page_leaks_identity(client_of, deliver):
    """tests/api does the same for each of the API's operations."""
    full = FullCourse()
    secrets = {
        secret.lower()
        for peer in full.peers
        for secret in (*peer.name.split(), peer.email, peer.login, peer.student_id)
    }

    def shown_to(member):
        client = client_of(member)
        for route in sorted(page_routes(), key=lambda each: len(each.parameters)):
            for page in pages_for(client, route, full):
                yield f"{page.request['PATH_INFO']} {page.headers} {page.getvalue()}".lower()

    queue_reminders()
    mail = [each.message().as_string() for each in deliver() if each.to == [full.student.email]]
    for_student = " ".join([*shown_to(full.student), *mail]).lower()

    assert mail
    assert "clear." in for_student  # Peers' comments, which they signed.
    assert "is this you?" in for_student  # And those on passages, which point at a name.
    assert "a proof by" in for_student
    assert {secret for secret in secrets if secret in for_student} == set()
    for_staff = shown_to(full.instructor)
    while secrets and (page := next(for_staff, None)):
        secrets = {secret for secret in secrets if secret not in page}
    assert not secrets, "The search does not find these even where they are shown."


class Watch:
    """What the first student is shown, set against what they may know."""

    def __init__(self, people, deliver):
        self.people, self.onlooker = people, Onlooker(people.students[0], deliver)

    def shows(self, expected, *, naming=(), only=None):
        """Pages and API each have all of it, and nothing has more. Mail quotes nobody.

        With `only`, the other assignments' addresses are not read again.
        """
        self.texts = self.onlooker.read([only] if only else self.people.instructor.course.assignments.all())
        found = {address: self.people.said_in(text) for address, text in self.texts.items()}
        found = self.found = self.found | found if only else found
        assert {address: said - expected for address, said in found.items() if said - expected} == {}
        named = {address: self.people.named_in(text) - {0, *naming} for address, text in self.texts.items()}
        assert {address: places for address, places in named.items() if places} == {}
        for start in ("/api/", "/assignments/"):
            assert set().union(*(found[each] for each in found if each.startswith(start))) == expected, start
        assert self.texts["mail"]
        assert found["copy"]
        assert not found["mail"]

    def is_the_same_after(self, change):
        """For numbers, which cannot be searched for."""
        with undone():
            change()
            again = self.onlooker.read_again(self.texts)
        for address, text in self.texts.items():
            assert again[address] == text, address


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now(), tick=False) as travelling:
        yield lambda moment: travelling.move_to(moment + timedelta(minutes=1))


@pytest.fixture
def people(course, instructor, clock):
    return SigningClass(course, instructor)


@pytest.fixture
def watch(people, deliver):
    return Watch(people, deliver)


def draft_under_review(course, people, clock, **settings):
    settings |= {"rubric": True, "asks_criterion_comments": True, "reviews_required": 2, "use_text": False}
    draft = make_assignment(course, title="Draft", mode="feedback", **settings)
    draft.questions.update(takes_attachments=True, file_kinds=["code"])
    set_prompts(draft.questions.get(), ["What is the strongest point?"])
    for author in (1, 3):
        people.attach_code(draft, author)
    for author in range(4):
        people.hand_in(draft, author)
    clock(draft.submit_by)
    return draft, {pair: people.begin_review(draft, *pair) for pair in PAIRS}


def test_a_round_without_grades_shows_each_comment_to_its_author_alone(
    course, instructor, people, clock, watch
):
    draft, reviews = draft_under_review(course, people, clock, gives_credit=True)
    said = people.said
    for pair in [(0, 1), (2, 0), (3, 1), (1, 3)]:
        people.finish_review(reviews[pair])
    for pair in [(0, 1), (3, 1), (1, 3)]:
        people.reply(reviews[pair])
    for author in range(4):
        people.comment_as_staff(draft, author)
    release(instructor, draft, people.students[0])  # Of their credit, for a platform.

    work = said(draft, "work", "file", by=[0, 1, 2])
    watch.shows(work | said(draft, *REVIEW, by=[0]) | said(draft, "reply", to=[0]))

    appealed = Caller(people.students[0]).send(
        "raise_appeal", {"reason": "Why?"}, assignment_id=draft.public_id
    )
    assert not people.said_in(appealed.text)

    people.finish_review(reviews[0, 2])
    people.reply(reviews[0, 2])
    remove_reply(instructor, reviews[0, 1].ratings.get())
    own = work | said(draft, *REVIEW, by=[0]) | said(draft, "reply", by=[2])
    watch.shows(own | said(draft, *REVIEW, "staff passage", by=[2, STAFF], to=[0]))

    people.finish_review(reviews[3, 0])
    exclude_review(instructor, reviews[2, 0])
    watch.shows(own | said(draft, *REVIEW, "staff passage", by=[3, STAFF], to=[0]))


def test_a_graded_revision_shows_no_name_and_no_score_before_its_release(
    course, instructor, people, clock, watch
):
    draft, reviews = draft_under_review(course, people, clock, helpfulness_weight=50)
    said = people.said
    for review in reviews.values():
        people.finish_review(review)
    for author in range(4):
        people.comment_as_staff(draft, author)
    people.reply(reviews[3, 1])
    final = add_revision(instructor, draft, title="Final", same_reviewers=True)
    publish(instructor, final)
    clock(final.opens_at)
    watch.onlooker.read_mail()
    for author in range(4):
        people.hand_in(final, author)
    clock(final.submit_by)
    reviews = {pair: people.begin_review(final, *pair) for pair in PAIRS}
    for review in reviews.values():
        people.finish_review(review)
    question = final.questions.get()
    items = [
        add_item(instructor, question, people.say(final, "item", STAFF, to), Decimal(-1)) for to in (0, 1)
    ]
    for to, item in enumerate(items):
        people.comment_as_staff(final, to)
        rubric, levels = ItemRubric.of(final.questions.get()), reviews[3, to].scores.get().levels
        mark = rubric.mark(levels, [item.pk], people.say(final, "staff overall", STAFF, to))
        score_answer(instructor, people.answer_of(final, to), mark)
    make_run(final)

    def score_otherwise():
        others = Score.objects.exclude(review__grader=people.students[0])
        best = list(Level.objects.filter(criterion__question=question, points=2).values_list("pk", flat=True))
        others.filter(review__assignment=final).update(value=10, levels=best)
        others.filter(review__assignment=draft).exclude(answer=people.answer_of(draft, 0)).update(levels=[])
        final.runs.get().answer_results.update(grade=F("grade") + 1)
        change_item(instructor, items[0], points=Decimal("-0.5"))

    def score_and_rate_otherwise():
        score_otherwise()
        Rating.objects.filter(review__assignment=final).update(helpfulness=1, counted_helpfulness=1)

    # While they review, they get the revisions with their drafts and what classmates said of those.
    known = said(draft, "work", "file", by=[0, 1, 2]) | said(draft, *REVIEW, to=[0, 1, 2])
    known |= said(draft, "staff passage", to=[0]) | said(final, "work", "change note", by=[0, 1, 2])
    known |= said(final, *REVIEW, by=[0])
    watch.shows(known)

    # While authors rate, they get words alone, and no rating of their own reviews.
    clock(final.review_by)
    for pair in [(0, 1), (3, 1)]:
        people.reply(reviews[pair])
    known |= said(final, *REVIEW, to=[0])
    watch.shows(known, only=final)
    watch.is_the_same_after(score_and_rate_otherwise)

    # A release holds them back, for a flag on a review that they wrote.
    flag = flag_review(people.students[2], reviews[0, 2], people.say(final, "flag", 2, 0))
    seen = holding_back(final, preview_release(final))
    release_grades(instructor, final, seen.fingerprint, holds_back=True)
    final.refresh_from_db()
    assert people.students[1].released_grades.exists()
    known |= said(final, "reply", to=[0])
    watch.shows(known, only=final)
    watch.is_the_same_after(score_otherwise)

    # Their own release has the item that was ticked for them, as it was then.
    resolve_flag(instructor, flag)
    release(instructor, final, people.students[0])
    change_item(instructor, items[0], text=people.say(final, "reworded item", STAFF, 0))
    watch.shows(known | said(final, "item", "staff passage", "staff overall", to=[0]), only=final)
    watch.is_the_same_after(lambda: (score_otherwise(), delete_item(instructor, items[0])))


def test_a_team_never_learns_what_a_teammate_said_of_it(course, instructor, people, clock, watch):
    team, ids = course.teams.create(name="Owls"), [each.pk for each in people.students[:3]]
    course.members.filter(pk__in=ids).update(team=team)
    for student in people.students:
        student.refresh_from_db()
    project = make_assignment(course, title="Project", mode="staff", in_teams=True, rates_teammates=True)
    people.hand_in(project, 1)
    people.hand_in(project, 3)
    clock(project.submit_by)
    watch.onlooker.read_mail()
    for rater, values in enumerate([(3, 3, 3), (1, 4, 3), (2, 4, 4)]):
        note = people.say(project, "private note", rater)
        rate_teammates(people.students[rater], project, dict(zip(ids, values, strict=True)), note)
    give_score(instructor, people.answer_of(project, 0), 8)
    change_factor(instructor, project, people.students[1], Decimal(1), people.say(project, "reason", STAFF))
    known = people.said(project, "work", by=[1]) | people.said(project, "private note", by=[0])

    def rate_otherwise():
        TeammateRating.objects.exclude(assessment__rater=ids[0]).update(value=5 - F("value"))

    watch.shows(known, naming=[1, 2])
    watch.is_the_same_after(rate_otherwise)
    watch.is_the_same_after(lambda: people.students[2].team_assessments.all().delete())

    change_factor(
        instructor, project, people.students[0], Decimal("0.9"), people.say(project, "reason", STAFF)
    )
    release(instructor, project)
    watch.shows(known, naming=[1, 2])
    watch.is_the_same_after(rate_otherwise)


@pytest.mark.parametrize("in_teams", [True, False])
def test_a_revision_names_nobody_who_has_left_its_team(course, instructor, people, clock, watch, in_teams):
    """The third student wrote at the draft and left before it was handed in."""
    stayer, leaver = people.students[1:3]
    stayer.team = course.teams.create(name="Owls")
    stayer.save()
    draft = make_assignment(course, title="Draft", mode="feedback", in_teams=True)
    credits = f"With {signature(leaver)}."
    people.hand_in(draft, 1, also=credits)
    draft.submissions.get().former_authors.add(leaver)
    final = add_revision(instructor, draft, title="Final", in_teams=in_teams)
    publish(instructor, final)
    clock(final.opens_at)
    people.hand_in(final, 0)
    people.hand_in(final, 1, also=credits)
    clock(final.submit_by)
    people.begin_review(final, 0, 1)

    watch.shows(people.said(draft, "work") | people.said(final, "work", "change note", "passage"))
