"""The comments that an instructor asks reviewers for: on each criterion, and in answer to prompts."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from peerassess.assignments.marks import MAX_COMMENT_LENGTH
from peerassess.assignments.models import Assignment, CommentPrompt, Criterion, Question
from peerassess.markup import check_markdown, checked_text
from peerassess.refusals import Refused, refuse_if_invalid
from peerassess.reviews.models import Comment, Review
from peerassess.word_count import count_words

MAX_PROMPTS = 10  # For each question.

Topic = Criterion | CommentPrompt
AskedComments = Mapping[Topic, str]


def prompts_of(question: Question) -> list[str]:
    return [each.text for each in question.comment_prompts.all()]


@transaction.atomic
def set_prompts(question: Question, texts: Sequence[str]) -> None:
    """Comments point at their prompt. So a text that stays keeps its row, and others are reworded in turn."""
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    if len(texts) > MAX_PROMPTS:
        raise Refused(_("A question may have at most %(limit)s prompts.") % {"limit": MAX_PROMPTS})
    stored = {each.text: each for each in CommentPrompt.objects.filter(question=question)}
    spare = [each for text, each in stored.items() if text not in texts]
    for position, text in enumerate(texts):
        prompt = stored.get(text) or (spare.pop(0) if spare else CommentPrompt(question=question))
        prompt.position, prompt.text = position, text
        refuse_if_invalid(prompt)
        prompt.save()
    for prompt in spare:
        if Comment.objects.filter(prompt=prompt).exists():
            message = _("Reviewers have answered “%(prompt)s”, so it can be reworded but not removed.")
            raise Refused(message % {"prompt": prompt})
        prompt.delete()


def topics_of(question: Question, assignment: Assignment) -> list[Topic]:
    """What reviewers are asked to comment on."""
    criteria = question.criteria.all() if assignment.asks_criterion_comments else []
    return [*criteria, *question.comment_prompts.all()]


def asks_for_comments(review: Review) -> bool:
    """Whether the instructor has made written feedback part of the task."""
    assignment = review.assignment
    return bool(
        assignment.min_comment_words
        or assignment.counts_helpfulness
        or assignment.is_feedback_only
        or any(topics_of(each.question, assignment) for each in review.answers)
    )


def asked_comments_of(review: Review) -> dict[Topic, str]:
    """As they stood when it was last finished."""
    if review.is_unfinished:
        return {}
    comments = review.comments.filter(anchor__isnull=True).select_related("criterion", "prompt")
    return {topic: each.text for each in comments if (topic := each.criterion or each.prompt)}


def required_topics(review: Review) -> set[Topic]:
    """A finished review need not catch up with what was asked for afterwards."""
    if review.kind == Review.Kind.SELF:
        return set()
    asked = {topic for each in review.answers for topic in topics_of(each.question, review.assignment)}
    return asked & asked_comments_of(review).keys() if asked and review.finished_at else asked


def checked_comments(review: Review, given: AskedComments) -> list[Comment]:
    """Unsaved rows for all that the review is to have. Where none is given, the earlier comment stays."""
    texts, required = asked_comments_of(review) | dict(given), required_topics(review)
    comments = []
    for answer in review.answers:
        topics: list[Topic] = [*answer.question.criteria.all(), *answer.question.comment_prompts.all()]
        for topic in topics:
            text = checked_text(texts.get(topic, ""), MAX_COMMENT_LENGTH).strip()
            check_markdown(text)
            if topic in required and not count_words(text):
                raise Refused(_("“%(topic)s” has no comment yet.") % {"topic": topic})
            if text:
                about = {"criterion" if isinstance(topic, Criterion) else "prompt": topic}
                comments.append(Comment(review=review, answer=answer, text=text, **about))
    return comments
