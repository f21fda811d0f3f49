"""Authors rate comments before they see a score, and that enters their reviewers' grades."""

import json
import re
from datetime import timedelta
from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import Assignment, Extension
from peerassess.grades.computed import grades_of
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.releasing.preview import preview_release
from peerassess.privacy.erasure import erase
from peerassess.privacy.export import export_own_data
from peerassess.privacy.person import DataSubject
from peerassess.refusals import Refused
from peerassess.reviews.models import Rating, Score
from peerassess.reviews.moderation import exclude_review
from peerassess.reviews.writing import finish_review
from peerassess.web.viewing import NOBODY, SESSION_KEY
from peerassess.workflows.reminders import reminders_due
from tests.api.clients import Caller
from tests.factories import make_assignment, make_member, make_review, make_students, make_submission
from tests.grades.classes import give_score, make_class, release
from tests.pages import text_of
from tests.reviews.pages import url
from tests.submissions.pages import after


@pytest.fixture
def rated(course):
    """Its rating period began a day ago, and has two more to run. Every reviewer's accuracy is 9."""
    return make_class(course, helpfulness_weight=50)


def received(rated, author=0):
    return list(rated.submissions[author].reviews.order_by("pk"))


def helpfulness_of(review):
    return grades_of(review.assignment, [review.grader])[review.grader_id].helpfulness


def own_data(member):
    file = BytesIO()
    export_own_data(DataSubject(member.user, [member]), file)
    return json.loads(ZipFile(file).read("data.json"))


def test_without_a_weight_nothing_changes(course, client_of):
    usual = make_class(course)
    author, review = usual.students[0], received(usual)[0]
    grade = grades_of(usual.assignment)[author.pk]
    assert (grade.grader, grade.helpfulness) == (9, None)
    assert "Clear and correct" not in text_of(client_of(author).get(url("result", usual.assignment)))
    ids = {"assignment_id": usual.assignment.public_id}
    assert Caller(author).send("get_result", **ids).status_code == 404
    assert (
        Caller(author).send("rate_review", {"helpfulness": 1}, review_id=review.public_id, **ids).status_code
        == 404
    )


def test_the_grade_is_completion_times_the_weighted_mean(rated, instructor, client_of):
    silent, partial, usual = rated.students[:3]
    silent.reviews.update(comment_words=0)
    exclude_review(instructor, partial.reviews.first())
    grades = grades_of(rated.assignment)
    assert [(grades[each.pk].helpfulness, grades[each.pk].grader) for each in (silent, partial, usual)] == [
        (0, Decimal("4.5")),
        (8, Decimal("4.25")),
        (8, Decimal("8.5")),
    ]
    release(instructor, rated.assignment)
    Assignment.objects.update(helpfulness_weight=100)
    page = text_of(client_of(silent).get(url("result", rated.assignment)))
    assert "2 reviews had no comment, and count as 0." in page
    assert "With accuracy at 50% and helpfulness at 50%, the reviews earned 4.5" in page


def test_authors_get_the_comments_and_no_score_anywhere(course, instructor, client_of):
    rated = make_class(course, helpfulness_weight=50, rubric=True)
    author, assignment = rated.students[0], rated.assignment
    level = assignment.questions.get().criteria.first().levels.get(title="Partly")
    Score.objects.filter(answer=rated.answer()).update(
        value=Decimal("3.21"), levels=[level.pk], comment="Prove it."
    )
    give_score(instructor, rated.answer(), 4.56, "Staff say so.")
    page = client_of(author).get(url("result", assignment)).text
    result = Caller(author).do("get_result", assignment_id=assignment.public_id)
    assert "Prove it." in page
    assert [
        (mark["value"], mark["levels"], mark["comment"])
        for each in result["reviews"]
        for mark in each["marks"]
    ] == [(None, [], "Prove it.")] * 2
    assert (result["grade"], result["rate_by"] is None) == (None, False)
    for shown in (page, json.dumps(result), json.dumps(own_data(author)["courses"])):
        assert not re.findall(
            r"(?<![\d:])(?:3\.21|4\.56)|Partly|Staff say so", shown
        )  # Not a time's seconds.


def test_comments_wait_until_the_author_can_no_longer_review(rated):
    author, assignment = rated.students[0], rated.assignment
    until = timezone.now() + timedelta(days=5)
    Extension.objects.create(assignment=assignment, member=author, review_by=until)
    assert Caller(author).send("get_result", assignment_id=assignment.public_id).status_code == 404
    with after(until, days=2):
        rate_review(author, received(rated)[0], 3)
    assert Rating.objects.get().counted_helpfulness == 3


def test_a_strict_reviewer_is_not_punished_once_the_scores_are_out(rated, instructor, client_of):
    author, (strict, other) = rated.students[0], received(rated)
    client = client_of(author)
    for helpfulness in (2, 3):
        client.post(url("result-rate", rated.assignment, strict.public_id), {"helpfulness": helpfulness})
    before = helpfulness_of(strict), helpfulness_of(other)
    assert before[0] > before[1] > 8

    release(instructor, rated.assignment)
    for review in (strict, other):
        page = client.post(
            url("result-rate", rated.assignment, review.public_id), {"helpfulness": 1}, follow=True
        )
    assert "changes nobody’s grade" in text_of(page)
    assert list(Rating.objects.values_list("helpfulness", "counted_helpfulness")) == [(1, 3), (1, None)]
    assert (helpfulness_of(strict), helpfulness_of(other)) == before
    assert preview_release(rated.assignment).changes == []


def test_a_release_to_one_teammate_ends_the_rating_of_that_team_alone(course, instructor):
    assignment = make_assignment(course, "grading", in_teams=True, helpfulness_weight=50)
    ada, ben, cy, reviewer = make_students(course, 4)
    shared, other = (make_review(make_submission(assignment, *team), reviewer) for team in ([ada, ben], [cy]))
    release(instructor, assignment, ada)
    for author, review in ((ada, shared), (ben, shared), (cy, other)):
        rate_review(author, review, 1)
    assert list(Rating.objects.values_list("counted_helpfulness", flat=True)) == [None, None, 1]


def test_after_the_period_only_a_late_review_can_be_rated_to_count(rated, course):
    author, on_time = rated.students[0], received(rated)[0]
    on_time.finished_at = rated.assignment.review_by
    on_time.save()
    with after(rated.assignment.review_by, days=4):
        late = make_review(rated.submissions[0], make_member(course))
        rate_review(author, on_time, 1)
        rate_review(author, late, 3)
    assert list(Rating.objects.values_list("counted_helpfulness", flat=True)) == [None, 3]


def test_the_rating_of_an_excluded_review_counts_for_nothing(rated, instructor):
    review = received(rated)[0]
    rate_review(rated.students[0], review, 1)
    assert helpfulness_of(review) < 8
    exclude_review(instructor, review)
    assert {grade.helpfulness for grade in grades_of(rated.assignment).values()} == {8}


def test_staff_are_told_what_releasing_cuts_short(rated, instructor, client_of):
    rate_review(rated.students[0], received(rated)[0], 2)
    client, assignment = client_of(instructor), rated.assignment
    assert "rated 1 of 8 reviews" in text_of(client.get(url("staff-overview", assignment)))
    assert "no later rating counts" in text_of(client.get(url("staff-grades-release", assignment)))
    assert Caller(instructor).do("preview_release", assignment_id=assignment.public_id)["ratings_close_at"]
    later = {"review_by": (timezone.now() + timedelta(days=1)).isoformat()}
    effects = Caller(instructor).do("preview_dates", later, assignment_id=assignment.public_id)
    assert [each["effect"] for each in effects["groups"]] == ["rating-paused"]
    with after(assignment.review_by, days=3, hours=2):
        assert "can still rate" not in text_of(
            client_of(instructor).get(url("staff-grades-release", assignment))
        )


def test_home_and_reminders_ask_only_those_who_have_something_to_rate(rated, client_of):
    assignment, (done, _has_no_comments, waiting, released) = rated.assignment, rated.students
    assignment.course.members.update(email="student@example.edu")
    for review in received(rated):
        rate_review(done, review, 2)
    rated.submissions[1].reviews.update(comment_words=0)
    release(make_member(assignment.course, "instructor"), assignment, released)
    asked = [
        each for each in rated.students if "Rate them by" in text_of(client_of(each).get(reverse("home")))
    ]
    assert asked == [waiting]
    for hours, occasions in [(1, ["ratings-opened"]), (36, []), (60, ["ratings-due"]), (74, [])]:
        with after(assignment.review_by, hours=hours):
            assert [(each.member, each.occasion) for each in reminders_due(assignment)] == [
                (waiting, each) for each in occasions
            ]


def test_reviewers_read_rating_and_reply_afterwards_unless_staff_remove_it(rated, assistant, client_of):
    author, review, assignment = rated.students[0], received(rated)[0], rated.assignment
    reply = url("result-reply", assignment, review.public_id)
    with pytest.raises(Refused, match="Rate the review first"):
        reply_to_review(author, review, "Thanks.")
    rate_review(author, review, 3)
    client_of(author).post(reply, {"reply": f"You fool. {author.name}"})

    def read():
        return text_of(client_of(review.grader).get(url("reviews", assignment)))

    assert "Very helpful" not in read()
    with after(assignment.review_by, days=4):
        assert "Very helpful Their reply: You fool. ‹name hidden›" in read()
        assert "You fool. ‹name hidden›" in json.dumps(own_data(review.grader), ensure_ascii=False)
        staff = client_of(assistant)
        page = staff.post(url("staff-reviews-reply", assignment, review.public_id, author.pk), follow=True)
        assert f"You fool. {author.name} Hidden from the reviewer" in text_of(page)
        own = Caller(review.grader).do(
            "get_own_review", assignment_id=assignment.public_id, review_id=review.public_id
        )
        assert own["review"]["rating"] == {"helpfulness": 3, "is_counted": True, "replies": []}
        with pytest.raises(Refused, match="cannot write another"):
            reply_to_review(author, review, "Again.")
    assert assignment.course.events.get().action == "removed a reply to a review"


def test_an_extension_does_not_let_a_reviewer_answer_a_rating_with_a_lower_score(rated):
    review, assignment = received(rated)[0], rated.assignment
    unrated = assignment.reviews.filter(grader=review.grader).exclude(pk=review.pk).get()
    rate_review(rated.students[0], review, 1)
    with after(assignment.review_by, days=4):
        Extension.objects.create(
            assignment=assignment, member=review.grader, review_by=timezone.now() + timedelta(days=1)
        )
        marks = {assignment.questions.get().pk: plain_mark(0, "Poor.")}
        with pytest.raises(Refused, match="has rated this review"):
            finish_review(review.grader, review, marks)
        finish_review(review.grader, unrated, marks)
    assert (review.scores.get().value, unrated.scores.get().value) == (7, 0)


def test_in_a_round_without_grades_reviewers_read_them_at_once(course):
    assignment = make_assignment(
        course, "reviewing", mode="feedback", reviews_required=1, helpfulness_weight=50
    )
    ada, ben = make_students(course, 2)
    review = make_review(make_submission(assignment, ada), ben)
    make_review(make_submission(assignment, ben), ada)
    ids = {"assignment_id": assignment.public_id}
    Caller(ada).do("rate_review", {"helpfulness": 2, "reply": "Thanks."}, review_id=review.public_id, **ids)
    (own,) = Caller(ben).do("list_own_reviews", **ids)
    assert own["rating"] == {"helpfulness": 2, "is_counted": False, "replies": ["Thanks."]}


def test_erasing_an_author_takes_their_reply_and_moves_no_grade(rated, admin):
    author, review = rated.students[0], received(rated)[0]
    rate_review(author, review, 3)
    reply_to_review(author, review, "I wrote it on the train.")
    assert "on the train" in json.dumps(own_data(author))
    before = {pk: grade.grader for pk, grade in grades_of(rated.assignment).items()}
    erase(admin, DataSubject(author.user, [author]))
    assert Rating.objects.get().reply == ""
    assert {pk: grade.grader for pk, grade in grades_of(rated.assignment).items()} == before


def test_staff_can_view_the_rating_page_as_a_student(rated, instructor, client_of):
    client, assignment = client_of(instructor), rated.assignment
    session = client.session
    for member_id, heading in ((rated.students[0].pk, "rate 2 reviews"), (NOBODY, "not released yet")):
        session[SESSION_KEY] = [assignment.public_id, member_id]
        session.save()
        assert heading in text_of(client.get(url("result", assignment)))
        assert client.get(url("reviews", assignment)).status_code == 200
