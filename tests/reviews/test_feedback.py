import pytest

from peerassess.refusals import Conflict, Refused
from peerassess.reviews.feedback import feedback_for, flag_review, rate_review
from peerassess.reviews.moderation import resolve_flag
from tests.factories import make_assignment, make_member, make_review, make_submission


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


def test_nobody_else_does_and_nonsense_is_refused(student, review):
    for attempt, cause in [
        (lambda: rate_review(review.grader, review, 3), "not a review of your work"),
        (lambda: flag_review(review.grader, review, "Rude."), "not a review of your work"),
        (lambda: rate_review(student, review, 4), "1, 2 or 3"),
        (lambda: flag_review(student, review, " "), "what is wrong"),
    ]:
        with pytest.raises(Refused, match=cause):
            attempt()
