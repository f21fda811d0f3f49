import re
from datetime import timedelta
from threading import Event

import pytest
import time_machine
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from peerassess.accounts.models import User
from peerassess.jobs.attempts import claim_job
from peerassess.jobs.sweeping import sweep_jobs
from peerassess.lms.lti import client, syncing
from peerassess.lms.lti.models import Connection, Enrolment
from peerassess.workflows import roster
from tests.factories import make_member
from tests.lms.lti.stand_in import MEMBERS
from tests.lms.lti.visits import choose_account, launch, on_both, work
from tests.loopback import Answer, Server
from tests.pages import signed_in, text_of

NAMES = ["Ana Li", "Ben Oz", "Cy Wu", "Di Ek", "Ed Ko"]


@pytest.fixture
def people(lms):
    return [lms.enrol(name) for name in NAMES]


def students(course):
    return sorted(course.members.students().values_list("name", flat=True))


@on_both
def test_every_page_is_read_in_the_background_and_twice_changes_nothing(lms, people, course, staff, sync):
    people[1].status = None
    lms.enrol("Flo Ut", status="Inactive")
    assert "about to be fetched" in text_of(staff.get(reverse("staff-platform", args=[course.public_id])))
    assert not lms.requests_for("/members")
    assert "6 listed there, 5 new, 0 no longer enrolled." in text_of(sync())
    assert (students(course), len(lms.requests_for("/members"))) == (NAMES, 4)
    assert User.objects.count() == 1
    events = course.events.count()
    assert "6 listed there, 0 new, 0 no longer enrolled." in text_of(sync())
    assert course.events.count() == events
    assert signed_in(launch(lms, people[0])).memberships.get().email == "ana@example.edu"
    assert students(course) == NAMES


@pytest.mark.parametrize(
    "header",
    ['<?Page=Bm,2>; REL="Next"', '<{0}>; rel="prev", <{0}?Page=Bm,2> ; type=x; rel="last next"'],
)
def test_the_next_page_may_be_named_in_any_valid_way(lms, course, sync, header):
    lms.link_header = lambda address: header.format(lms.url + "/members")
    lms.enrol("Ana Li"), lms.enrol("Ben Oz")
    sync()
    assert students(course) == ["Ana Li", "Ben Oz"]


def test_whoever_leaves_is_dropped_and_is_restored_on_coming_back(lms, people, course, instructor, sync):
    make_member(course, name="By Hand")
    lms.enrol("Olga Mum", "observer")
    sync()
    roster.drop(instructor, course.members.get(name="Cy Wu"))
    del lms.people[people[0].id]
    people[1].status = "Inactive"
    assert "2 no longer enrolled." in text_of(sync())
    assert students(course) == ["By Hand", "Di Ek", "Ed Ko"]
    people[1].status = "Active"
    sync()
    assert signed_in(launch(lms, people[0]))
    assert students(course) == ["Ana Li", "Ben Oz", "By Hand", "Di Ek", "Ed Ko"]


def test_the_last_instructor_stays(lms, teacher, people, instructor, sync):
    sync()
    del lms.people[teacher.id]
    sync()
    instructor.refresh_from_db()
    assert instructor.status == "active"


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (Answer(500, "<h1>Oops</h1>"), "The platform answered: 500 Internal Server Error Last"),
        (lambda usual: None, "could not be reached"),
        (Answer(200, "<h1>Sign in</h1>"), "not what LTI prescribes"),
        (Answer(200, {"members": [{"name": "No id"}]}), "user_id"),
        (Answer(302, "", {"Location": "/members"}), "302"),
        (Answer(200, {"members": []}, {"Link": "</members>; rel=next"}), "never end"),
    ],
)
def test_a_list_that_breaks_off_changes_nothing(lms, people, course, sync, mishap, cause):
    sync()
    lms.mishaps["/members"] = [None, mishap]
    assert cause in text_of(sync())
    assert students(course) == NAMES
    assert "0 no longer enrolled." in text_of(sync())


def test_a_list_without_students_drops_nobody(lms, teacher, people, course, sync):
    sync()
    lms.people = {teacher.id: teacher}
    assert "Nobody was dropped" in text_of(sync())
    assert students(course) == NAMES


def test_the_token_does_not_follow_a_list_to_another_site(lms, people, sync):
    with Server() as other:
        lms.link_header = lambda address: f"<{other.url}/members>; rel=next"
        assert "another site" in text_of(sync())
        assert not other.asked


def test_an_answer_may_be_neither_huge_nor_slow(lms, people, sync, monkeypatch):
    sync()
    with monkeypatch.context() as patch:
        patch.setattr(client, "MAX_BYTES", 100)
        assert "answer is over" in text_of(sync())
    monkeypatch.setattr(client, "TIMEOUT", (5, 0.2))
    given_up = Event()
    lms.mishaps["/members"] = [lambda usual: given_up.wait(60) and None]
    assert "ReadTimeout" in text_of(sync())
    given_up.set()


def test_a_token_is_kept_until_it_expires_or_is_revoked(lms, people, sync):
    sync(), sync()
    assert len(lms.requests_for("/token")) == 1
    lms.tokens.clear()
    assert "6 listed" in text_of(sync())
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        lms.asked.clear()
        sync()
    assert [each.path for each in lms.asked] == ["/token", "/members", "/members", "/members"]


def test_a_permission_that_was_withdrawn_is_named(lms, sync):
    lms.scopes.remove(MEMBERS)
    assert "invalid_scope" in text_of(sync())


def test_changed_details_follow_but_withheld_and_clashing_ones_do_not(lms, people, course, sync):
    sync()
    people[0].name, people[0].number = "Ana Lee", "007"
    people[1].name = people[1].email = None
    people[2].email = people[3].email
    sync()
    assert list(course.members.students().order_by("pk").values_list("name", "email", "student_id")[:3]) == [
        ("Ana Lee", "ana@example.edu", "007"),
        ("Ben Oz", "ben@example.edu", ""),
        ("Cy Wu", "cy@example.edu", ""),
    ]


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_a_non_editing_teacher_does_not_flip_between_roles(lms, course, sync):
    tom = lms.enrol("Tom Aid", "teacher", listed_as="student")
    sync()
    choose_account(launch(lms, tom), "new")
    sync()
    assert course.members.get(name="Tom Aid").role == "instructor"


def test_an_imported_roster_is_matched_at_one_stroke_except_where_two_compete(
    lms, people, course, staff, sync
):
    for person in people[:3]:
        make_member(course, user=None, name=person.name.upper(), email=person.email)
    lms.enrol("Eve Ng", email=people[0].email)
    assert "4 people from Canvas may already be on your roster" in text_of(sync())
    seen = Enrolment.objects.latest("pk").pk
    make_member(course, user=None, name="Gus Ty")
    lms.enrol("Gus Ty")
    sync()
    page = staff.post(reverse("staff-platform-confirm", args=[course.public_id, seen]), follow=True)
    assert re.findall(r"On Canvas (\w+)", text_of(page)) == ["Ana", "Eve", "Gus"]
    assert len(students(course)) == 6


def test_rosters_in_use_are_fetched_again_and_a_dead_workers_job_is_taken_over(lms, people, sync):
    sync()
    now = timezone.now()
    for later, is_due in (
        (timedelta(hours=5), False),
        (timedelta(hours=7), True),
        (timedelta(days=32), False),
    ):
        with time_machine.travel(now + later):
            assert syncing.due_syncs().exists() == is_due
    Connection.objects.update(sync_asked_at=now)
    claim_job("roster", Connection.objects.get().pk)
    work()
    assert Connection.objects.get().sync_asked_at == now
    with time_machine.travel(now + timedelta(minutes=6)):
        sweep_jobs()
        work()
    assert Connection.objects.get().sync_asked_at is None


def test_queries_do_not_grow_with_the_class(lms, course, staff, sync):
    sync()
    lms.page_size, counts = 100, []
    for size in (2, 20):
        for number in range(size):
            lms.enrol(f"New{size}x{number} Comer")
            make_member(course, user=None, name=lms.enrol(f"Old{size}x{number} Hand").name)
        with CaptureQueriesContext(database) as queries:
            sync()
            staff.get(reverse("staff-platform-people", args=[course.public_id]))
        counts.append(len(queries))
    assert counts[0] == counts[1]
