import pytest

from peerassess.grades.ratings import rate_review
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.feedback import feedback_for, flag_review
from peerassess.reviews.moderation import resolve_flag
from tests.factories import make_assignment, make_member, make_review, make_students, make_submission
from tests.pages import text_of
from tests.reviews.pages import url


@pytest.fixture
def review(course, student):
    work = make_submission(make_assignment(course, "released", questions=2), student)
    make_review(work, make_member(course), state="leased")
    make_review(work, student, kind="self")
    return make_review(work, make_member(course, name="Ines Okafor"), comment="Well argued. Ines Okafor")


def test_authors_get_finished_peer_reviews_with_the_grader_masked(student, review):
    (feedback,) = feedback_for(student, review.assignment)
    assert [mark.value for mark in feedback.marks] == [7, 7]
    assert feedback.marks[0].comment.startswith("Well argued.")
    assert "Okafor" not in repr(feedback)


def test_authors_rate_and_flag(student, assistant, review):
    rate_review(student, review, 3)
    flag = flag_review(student, review, "It is about another question.")
    (feedback,) = feedback_for(student, review.assignment)
    assert (feedback.helpfulness, feedback.flagged) == (3, True)
    with pytest.raises(Conflict):
        flag_review(student, review, "Again.")
    resolve_flag(assistant, flag)
    resolve_flag(assistant, flag)
    assert not review.flags.filter(resolved_at=None).exists()
    assert student.course.events.count() == 1


def test_each_teammate_has_a_rating_of_their_own(course, assistant, client_of):
    assignment, team = make_assignment(course, "released", in_teams=True), make_students(course, 3)
    review = make_review(make_submission(assignment, *team), make_member(course))
    for author, helpfulness in [(team[0], 2), (team[1], 1), (team[0], 3)]:
        rate_review(author, review, helpfulness)

    assert [feedback_for(author, assignment)[0].helpfulness for author in team] == [3, 1, None]
    page = text_of(client_of(assistant).get(url("staff-reviews-read", assignment, review.public_id)))
    assert f"{team[0]} found it Very helpful {team[1]} found it Not helpful" in page


def test_nobody_else_does_and_nonsense_is_refused(student, review):
    for attempt, cause in [
        (lambda: rate_review(review.grader, review, 3), "not a review of your work"),
        (lambda: flag_review(review.grader, review, "Rude."), "not a review of your work"),
        (lambda: rate_review(student, review, 4), "1, 2 or 3"),
        (lambda: flag_review(student, review, " "), "what is wrong"),
    ]:
        with pytest.raises(Refused, match=cause):
            attempt()
