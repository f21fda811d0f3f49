"""What whoever grades a revision gets beside it: the earlier version, the changes, the note, the comments."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from peerassess.courses.models import Membership
from peerassess.grades.work_with_feedback import AnswerWithFeedback, current_work
from peerassess.reviews.models import Review
from peerassess.submissions.display import ShownAnswer, shown_answer, writers_of_all
from peerassess.submissions.earlier_work import EarlierWork, change_note_of, revised_by
from peerassess.submissions.models import Answer, Submission
from peerassess.submissions.names import Names
from peerassess.submissions.shown_attachments import mask_for
from peerassess.text_changes import MAX_STEPS, TextChanges, changes_between


@dataclass(frozen=True)
class EarlierComment:
    writer: str
    text: str
    about: str = ""  # The criterion, the prompt, or where in a file it stands.
    quote: str = ""


@dataclass(frozen=True)
class RevisedAnswer:
    question_id: int  # The revision's.
    earlier: ShownAnswer
    changes: TextChanges
    comments: list[EarlierComment]


@dataclass(frozen=True)
class RevisionView:
    """It holds no score and no level of the earlier round."""

    change_note: str
    earlier_title: str = ""  # Empty if its authors handed in nothing before.
    answers: tuple[RevisedAnswer, ...] = ()


def revision_for_reviewer(review: Review) -> RevisionView | None:
    """For one that its grader may read. What staff wrote to the authors is not for a classmate."""
    if review.assignment.revises_id is None:
        return None
    submission, is_own = review.submission, review.kind == Review.Kind.SELF
    submission.assignment = review.assignment
    earlier = revised_by(submission)
    # Authors read comments only when they may, and no reviewer reads others' while writing their own.
    is_judging = earlier and earlier.submission.reviews.under_way().filter(grader=review.grader_id).exists()
    return _view(submission, earlier, masked=not is_own, with_comments=not (is_own or is_judging))


def revision_for_staff(
    submission: Submission, *, only: int | None = None, masked: bool = False
) -> RevisionView | None:
    """With all of its answers, or `only` that to the question with this id."""
    if submission.assignment.revises_id is None:
        return None
    return _view(submission, revised_by(submission), masked=masked, with_staff=True, only=only)


def _view(
    submission: Submission,
    earlier: EarlierWork | None,
    *,
    masked: bool,
    with_comments: bool = True,
    with_staff: bool = False,
    only: int | None = None,
) -> RevisionView:
    names = writers_of_all([submission, *([earlier.submission] if earlier else [])]) if masked else Names()
    note = names.mask(change_note_of(submission))
    if earlier is None:
        return RevisionView(note)
    now, before = _by_question(submission), _by_question(earlier.submission)
    pairs = [
        (now[pk], before[to])
        for pk, to in earlier.questions.items()
        if pk in now and to in before and only in (None, pk)
    ]
    assignment_id, hiding = submission.assignment.public_id, names if masked else None
    feedback = _feedback_on(earlier.submission, with_staff, hiding) if with_comments else {}
    answers = (
        RevisedAnswer(
            new.question_id,
            shown_answer(assignment_id, old.text, old.attachments.all(), hiding, old.is_opaque),
            changes_between(_all_text(old, names), _all_text(new, names), MAX_STEPS // len(pairs)),
            [_masked(each, names) for each in _comments(feedback.get(old.question_id))],
        )
        for new, old in pairs
    )
    return RevisionView(note, earlier.submission.assignment.title, tuple(answers))


def _by_question(submission: Submission) -> dict[int, Answer]:
    answers = submission.answers.defer("attachment_text").prefetch_related("attachments")
    return {each.question_id: each for each in answers}


def _all_text(answer: Answer, names: Names) -> str:
    """Files are in the order of their names, so that replacing one does not move it."""
    files = sorted(answer.attachments.all(), key=lambda each: each.name)
    texts = [names.mask(answer.text), *(mask_for(each, names)(each.text) for each in files)]
    return "\n\n".join(filter(None, texts))


def _feedback_on(
    submission: Submission, with_staff: bool, hiding: Names | None
) -> dict[int, AnswerWithFeedback]:
    """By question id."""
    author = Membership.objects.filter(authorships__submission=submission).earliest("pk")
    work = current_work(author, submission.assignment, with_scores=with_staff, hiding=hiding)
    return {each.question.pk: each for each in work.answers} if work else {}


def _comments(feedback: AnswerWithFeedback | None) -> list[EarlierComment]:
    """Those on the answer as a whole, and then those on passages, in the order of the work."""
    if feedback is None:
        return []
    comments = [EarlierComment(_("Staff"), each.comment) for each in feedback.staff_feedback]
    for said in feedback.reviewers:
        writer = _("Reviewer %d") % said.review.number
        comments += [EarlierComment(writer, each.text, each.heading) for each in said.remarks]
        comments.append(EarlierComment(writer, said.comment))
    comments += [
        EarlierComment(each.writer, each.text, each.passage.place, each.passage.quote)
        for each in feedback.margin.comments
    ]
    return [each for each in comments if each.text]


def _masked(comment: EarlierComment, names: Names) -> EarlierComment:
    """A comment may have guessed its author."""
    return replace(comment, text=names.mask(comment.text))
