"""The comments that a person wrote and those that they may read, for the copy of their data."""

from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.work_with_feedback import AnswerWithFeedback, work_with_feedback
from peerassess.reviews.margins import passages_for_staff, reviewer_label
from peerassess.reviews.models import Comment
from peerassess.submissions.passages import Passage, Passages


def comments_written(member: Membership, assignment: Assignment) -> list[dict[str, Any]]:
    """On criteria, prompts and passages. What they quote has its authors' names hidden."""
    reviews = member.reviews.filter(assignment=assignment)
    rows = Comment.objects.filter(
        Q(review__in=reviews) | Q(marker=member, answer__question__assignment=assignment)
    ).select_related("answer__question", "answer__submission", "criterion", "prompt")
    passages: dict[int, Passages] = {}

    def topic(comment: Comment) -> str:
        if comment.anchor is None:
            return str(comment.criterion or comment.prompt)
        if comment.answer_id not in passages:
            passages[comment.answer_id] = passages_for_staff(comment.answer, masked=True)
        return _described(passages[comment.answer_id].find(comment.anchor))

    return [{"question": each.answer.question.title, "on": topic(each), "text": each.text} for each in rows]


def comments_received(member: Membership, assignment: Assignment) -> list[dict[str, Any]]:
    """As much as their result shows them now."""
    work = work_with_feedback(member, assignment)
    return [
        {"question": answer.question.title, "by": writer, "on": topic, "text": text}
        for answer in (work.answers if work else [])
        for writer, topic, text in _said_of(answer)
        if text
    ]


def _said_of(answer: AnswerWithFeedback) -> list[tuple[str, str, str]]:
    said = [(each.writer, _described(each.passage), each.text) for each in answer.margin.comments]
    said += [(_("Staff"), "", each.comment) for each in answer.staff_feedback]
    for reviewer in answer.reviewers:
        writer = reviewer_label(reviewer.review.number)
        said += [(writer, each.heading, each.text) for each in reviewer.remarks]
        said.append((writer, "", reviewer.comment))
    return said


def _described(passage: Passage) -> str:
    return passage.quote or passage.place
