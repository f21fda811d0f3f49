from django.shortcuts import get_object_or_404

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.reviews.models import Example, Flag, Rating, Review, Separation
from peerassess.submissions.models import Answer, Submission


def access_own_review(grader: Membership, assignment: Assignment, public_id: str) -> Review:
    reviews = assignment.reviews.select_related("submission")
    return get_object_or_404(reviews, grader=grader, public_id=public_id)


def access_reviewed_answer(review: Review, question_id: int) -> Answer:
    question = access_question(review.assignment, question_id)
    return get_object_or_404(review.submission.answers.defer("attachment_text"), question=question)


def access_received_review(author: Membership, assignment: Assignment, public_id: str) -> Review:
    """A review of this student's work, to rate or flag. It names its grader, so it is not for a page."""
    received = assignment.reviews.done().filter(submission__authorships__member=author)
    return get_object_or_404(received, public_id=public_id)


def access_review(assignment: Assignment, public_id: str) -> Review:
    """Any review of an assignment, for its staff."""
    return get_object_or_404(assignment.reviews.select_related("grader", "submission"), public_id=public_id)


def access_flag(assignment: Assignment, flag_id: int) -> Flag:
    return get_object_or_404(Flag.objects.select_related("review"), review__assignment=assignment, pk=flag_id)


def access_rating(assignment: Assignment, review_id: str, author_id: int) -> Rating:
    """For the assignment's staff."""
    author = get_object_or_404(assignment.course.members, pk=author_id)
    return get_object_or_404(access_review(assignment, review_id).ratings, author=author)


def access_example(assignment: Assignment, public_id: str) -> Example:
    examples = Example.objects.select_related("question")
    return get_object_or_404(examples, question__assignment=assignment, public_id=public_id)


def access_separation(staff: Membership, separation_id: int) -> Separation:
    return get_object_or_404(staff.course.separations, pk=separation_id)


def access_work(assignment: Assignment, public_id: str) -> Submission:
    """Work that staff can allocate."""
    return get_object_or_404(assignment.submissions.in_pool(), public_id=public_id)
