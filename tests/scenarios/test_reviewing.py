from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from peerassess.assignments.models import Extension, Level
from peerassess.courses.models import Team
from peerassess.courses.roster import RosterEntry
from peerassess.reviews.allocation.quota import ReviewProgress, progress_for
from peerassess.reviews.feedback import feedback_for
from peerassess.reviews.models import Example, Review, Score
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.timing import sync_final_at
from peerassess.workflows.roster import save_roster
from tests.factories import (
    make_assignment,
    make_member,
    make_question,
    make_review,
    make_students,
    make_submission,
)
from tests.reviews.classes import loads, reviewing_class
from tests.reviews.pages import ask, review_all, send, url


def test_late_work_joins_the_pool(course, student, client_of):
    late_until = timezone.now() + timedelta(days=2)
    assignment, (early, *others) = reviewing_class(course, 4, reviews_required=2, late_until=late_until)
    for each in (early, others[0]):
        review_all(client_of(each), assignment)
    assert ask(client_of(student), assignment) is None

    hand_in(student, assignment, {assignment.questions.get().pk: "Late, but here."})

    late = student.submissions.get()
    assert late in review_all(client_of(others[1]), assignment)
    assert "Some work came in late" in client_of(early).get(url("reviews", assignment)).text
    assert review_all(client_of(early), assignment) == [late]
    assert len(review_all(client_of(student), assignment)) == 2


@pytest.mark.parametrize("has_handed_in", [False, True])
def test_extension_gives_no_peek(instructor, student, client_of, has_handed_in):
    assignment, (peer,) = reviewing_class(instructor.course, 1, self_assessment=True)
    assignment.questions.update(reference="Reference: admissibility.")
    example = Example.objects.create(
        question=assignment.questions.get(), text="Example: admissible.", value=9
    )
    until = timezone.now() + timedelta(days=2)
    Extension.objects.create(assignment=assignment, member=student, submit_by=until)
    if has_handed_in:
        make_submission(assignment, student)
        sync_final_at(assignment)
    allocate = url("staff-reviews-allocate-work", assignment, peer.submissions.get().public_id)
    client_of(instructor).post(allocate, {"student": student.pk})
    write, client = url("reviews-write", assignment, student.reviews.get().public_id), client_of(student)

    pages = [client.post(url(route, assignment), follow=True) for route in ("reviews-next", "reviews-self")]
    for address in (write, url("reviews-practice", assignment, example.public_id), url("work", assignment)):
        pages.append(client.get(address, follow=True))
    assert not any("admissib" in page.text for page in pages)

    with time_machine.travel(until + timedelta(seconds=1)):
        ask(client, assignment)
        page = client.get(write)
    assert "Answer number 0" in page.text
    assert "Reference: admissibility." in page.text


def test_idle_grader_blocks_nobody(course, client_of):
    assignment, (idle, prompt, *authors) = reviewing_class(course, 4)
    for each in (idle, prompt):
        make_review(each.submissions.get(), authors[0])
    held = ask(client_of(idle), assignment)
    send(client_of(idle), held, comment="Half a thought", route="reviews-draft", revision=0)
    make_review(assignment.submissions.get(load=0), make_member(course))

    with time_machine.travel(timezone.now() + timedelta(hours=assignment.lease_hours)):
        assert ask(client_of(prompt), assignment).submission == held.submission
        client = client_of(idle)
        assert "Half a thought" in client.get(url("reviews-write", assignment, held.public_id)).text
        send(client, held)
    assert progress_for(assignment, idle).done == 1
    assert loads(assignment) == [1, 1, 1, 2]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_tiny_class_works(course, client_of, size):
    assignment, students = reviewing_class(course, size)
    for student in students:
        client = client_of(student)
        assert len(review_all(client, assignment)) == size - 1
        assert progress_for(assignment, student) == ReviewProgress(size - 1, size - 1)
        assert ("does not lower your grade" in client.get(url("reviews", assignment)).text) == (size < 5)
    assert loads(assignment) == [size - 1] * size


def test_review_can_be_excluded(assistant, client_of):
    assignment, (author, grader) = reviewing_class(assistant.course, 2)
    review = make_review(author.submissions.get(), grader, comment="You are hopeless.")
    staff = client_of(assistant)

    staff.post(url("staff-reviews-exclude", assignment, review.public_id), {"reason": "Abusive."})
    assert feedback_for(author, assignment) == []
    assert not Score.objects.counted().exists()
    assert review.public_id in staff.get(url("staff-reviews", assignment), {"show": "excluded"}).text
    assert "excluded this review" in send(client_of(grader), review).text
    assert review.scores.get().comment == "You are hopeless."

    staff.post(url("staff-reviews-restore", assignment, review.public_id))
    assert len(feedback_for(author, assignment)) == 1
    assert list(assistant.course.events.order_by("pk").values_list("actor", "action", "reason")) == [
        (assistant.pk, "excluded a review", "Abusive."),
        (assistant.pk, "restored a review", ""),
    ]


def test_copied_link_grants_nothing(course, client_of):
    assignment, (grader, *others) = reviewing_class(course, 3)
    review = ask(client_of(grader), assignment)
    for client in map(client_of, others):
        for route in ("reviews-write", "staff-reviews-read"):
            assert client.get(url(route, assignment, review.public_id)).status_code == 404
        for route in ("reviews-write", "reviews-draft", "reviews-decline"):
            assert send(client, review, route=route, revision=0, reason="Blank.").status_code == 404
        assert client.post(url("reviews-next", assignment), {"review": review.public_id}).status_code == 404
    review.refresh_from_db()
    assert (review.state, review.draft) == (Review.State.LEASED, {})


def test_teammates_never_grade_each_other(instructor, client_of):
    course = instructor.course
    assignment = make_assignment(course, "reviewing", in_teams=True)
    teams = [Team.objects.create(course=course, name=name) for name in ("Ash", "Birch", "Cedar")]
    members = [make_students(course, 2, team=team) for team in teams]
    # One student leaves Ash before it hands in, and another once it has.
    helper, mover = make_member(course, team=teams[0]), members[0][0]
    save_roster(instructor, [RosterEntry(member_id=helper.pk, team="Birch")])
    ash, birch, cedar = (make_submission(assignment, *team.members.all(), team=team) for team in teams)
    save_roster(instructor, [RosterEntry(member_id=mover.pk, team="Cedar")])

    staff = client_of(instructor)
    for grader, work in [(helper, ash), (mover, ash), (mover, cedar), (members[1][1], birch)]:
        page = staff.post(
            url("staff-reviews-allocate-work", assignment, work.public_id), {"student": grader.pk}
        )
        assert "cannot review their own work" in page.text
    assert review_all(client_of(helper), assignment) == [cedar]
    assert review_all(client_of(mover), assignment) == [birch]
    assert set(review_all(client_of(members[0][1]), assignment)) == {birch, cedar}


def test_blank_answer_can_be_declined(assistant, client_of):
    assignment, (grader, author) = reviewing_class(assistant.course, 2)
    make_submission(assignment, make_member(assistant.course), text=" \n", shuffle=-1)
    client = client_of(grader)
    blank = ask(client, assignment)
    assert "This work is blank" in client.get(url("reviews-write", assignment, blank.public_id)).text

    page = client.post(url("reviews-decline", assignment, blank.public_id), follow=True)

    assert "Answer number 1" in page.text
    assert review_all(client, assignment) == [author.submissions.get()]
    assert progress_for(assignment, grader).share == 1
    assert "1 report of blank" in client_of(assistant).get(url("staff-reviews", assignment)).text


@pytest.mark.parametrize("value", ["-1", "11", "NaN", "Infinity", "1e9", "seven", "another rubric's level"])
def test_score_stays_in_range(course, client_of, value):
    has_rubric = "rubric" in value
    assignment, (grader, _) = reviewing_class(course, 2, rubric=has_rubric)
    question = assignment.questions.get()
    other = make_question(make_assignment(course), rubric=True)
    foreign = Level.objects.filter(criterion__question=other).first()
    levels = {f"q{question.pk}-criterion-{each.pk}": foreign.pk for each in question.criteria.all()}
    client = client_of(grader)

    page = send(client, ask(client, assignment), value, comment="Still here.", **levels)

    assert ("does not belong to this rubric" if has_rubric else "must be a number from 0 to 10") in page.text
    assert "Still here." in page.text
    assert not Score.objects.exists()
