import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peerassess.assignments.models import Level
from peerassess.reviews.allocation import batch_allocation
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.allocation.manual_allocation import separate
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Example
from peerassess.reviews.practice import copy_examples, staff_mark
from peerassess.reviews.tasks import allocate_due_reviews
from tests.factories import make_assignment, make_course, make_member, make_question, make_review
from tests.reviews.classes import loads, reviewing_class
from tests.reviews.pages import url


def test_the_list_shows_coverage_and_finds_reviews(assistant, client_of):
    assignment, (author, kind, rude, slow) = reviewing_class(assistant.course, 4)
    good = make_review(author.submissions.get(), kind)
    bad = make_review(author.submissions.get(), rude, comment="Utter nonsense.")
    flag = flag_review(author, bad, "It is rude.")
    unfinished = lease_review(slow, assignment)
    client = client_of(assistant)

    def listed(**query):
        return set(client.get(url("staff-reviews", assignment), query).context["page"].object_list)

    bands = client.get(url("staff-reviews", assignment)).context["coverage"].bands
    assert [band.submissions for band in bands] == [3, 0, 1, 0, 0]
    assert listed() == {good, bad, unfinished}
    assert listed(show="flagged") == listed(q="nonsense") == listed(member=rude.pk) == {bad}
    assert listed(show="under-way") == {unfinished}
    assert "It is rude." in client.get(url("staff-reviews-read", assignment, bad.public_id)).text
    client.post(url("staff-reviews-close-flag", assignment, flag.pk))
    assert listed(show="flagged") == set()


@pytest.mark.parametrize(
    "route", ["staff-reviews", "staff-reviews-allocate", "staff-reviews-apart", "staff-reviews-apart-new"]
)
def test_lists_take_the_same_queries_at_any_size(db, client_of, route):
    counts = []
    for size in (2, 4):
        instructor = make_member(make_course(), "instructor")
        assignment, (first, *others) = reviewing_class(instructor.course, size)
        for other in others:
            make_review(other.submissions.get(), first)
            separate(instructor, first, other)
        client = client_of(instructor)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url(route, assignment)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_instructors_allocate_by_hand_take_back_and_allocate_all(instructor, client_of):
    assignment, (author, grader, _) = reviewing_class(instructor.course, 3)
    client = client_of(instructor)
    (work,) = client.get(url("staff-reviews-allocate", assignment), {"author": author.pk}).context["page"]
    address = url("staff-reviews-allocate-work", assignment, work.public_id)
    assert list(client.get(address, {"q": grader.name}).context["page"]) == [grader]

    client.post(address, {"student": grader.pk})
    review = work.reviews.get(grader=grader)
    client.post(url("staff-reviews-take-back", assignment, review.public_id))
    assert loads(assignment) == [0, 0, 0]
    assert (
        "6 reviews were handed out"
        in client.post(url("staff-reviews-allocate-all", assignment), follow=True).text
    )


def test_a_large_class_is_allocated_by_a_worker(instructor, client_of, monkeypatch):
    monkeypatch.setattr(batch_allocation, "MAX_STUDENTS_AT_ONCE", 2)
    assignment, _ = reviewing_class(instructor.course, 3)
    page = client_of(instructor).post(url("staff-reviews-allocate-all", assignment), follow=True)
    assert "will appear here" in page.text
    assert loads(assignment) == [0, 0, 0]
    allocate_due_reviews()
    assert loads(assignment) == [2, 2, 2]


def test_instructors_keep_a_pair_apart_and_let_them_meet_again(instructor, client_of):
    assignment, (one, other) = reviewing_class(instructor.course, 2)
    client, address = client_of(instructor), url("staff-reviews-apart-new", assignment)
    assert (
        client.post(address, {"first": one.pk, "student": make_member(make_course()).pk}).status_code == 404
    )
    assert "two different students" in client.post(address, {"first": one.pk, "student": one.pk}).text
    client.post(address, {"first": other.pk, "student": one.pk})
    client.post(url("staff-reviews-apart-delete", assignment, instructor.course.separations.get().pk))
    assert lease_review(one, assignment)


def test_an_example_needs_reasons_and_follows_its_rubric(instructor, client_of):
    assignment = make_assignment(instructor.course, rubric=True)
    question, client = assignment.questions.get(), client_of(instructor)
    address = url("staff-setup-practice-new", assignment, question.pk)
    data = {
        f"q{question.pk}-criterion-{each.pk}": each.levels.get(points=1).pk
        for each in question.criteria.all()
    }
    client.post(address, data | {"text": "It is fast."})
    assert not Example.objects.exists()
    client.post(address, data | {"text": "It is fast.", f"q{question.pk}-comment": "Half of it."})
    assert Example.objects.get().value == 5

    copy = make_question(make_assignment(instructor.course), rubric=True)
    copy_examples(question, copy)
    assert staff_mark(copy.examples.get()).value == 5

    Level.objects.filter(points=1).delete()
    assert "score it again" in client.get(url("staff-setup-practice", assignment)).text
