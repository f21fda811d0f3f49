from functools import cached_property

from django.db import models
from django.db.models import Q, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment, CommentPrompt, Criterion, Question
from peerassess.courses.models import Course, Membership, Team
from peerassess.fields import public_id_field, random_id, score_field, score_in_range
from peerassess.submissions.models import MAX_ANSWER_LENGTH, Answer, Submission


class ReviewQuerySet(models.QuerySet["Review"]):
    def done(self) -> "ReviewQuerySet":
        """Finished peer reviews that staff have not excluded: the only ones that count for anything."""
        return self.filter(kind=Review.Kind.PEER, state=Review.State.FINISHED, excluded_at=None)

    def peer(self) -> "ReviewQuerySet":
        return self.filter(kind=Review.Kind.PEER)

    def unfinished(self) -> "ReviewQuerySet":
        """What a grader may still come back to, in time or not."""
        return self.filter(state__in=[Review.State.LEASED, Review.State.EXPIRED])

    def under_way(self) -> "ReviewQuerySet":
        return self.peer().filter(state=Review.State.LEASED).exclude(expires_at__lte=timezone.now())

    def open_reports(self) -> "ReviewQuerySet":
        """Declined work that staff have yet to look at."""
        return self.filter(state=Review.State.DECLINED, decline_resolved_at=None)


class Review(models.Model):
    """One grader's scores and comments on one submission. It starts as a lease that expires."""

    class Kind(models.TextChoices):
        PEER = "peer", _("Peer review")
        SELF = "self", _("Self-assessment")

    class State(models.TextChoices):
        LEASED = "leased", _("Under way")
        EXPIRED = "expired", _("Expired")
        FINISHED = "finished", _("Finished")
        DECLINED = "declined", _("Declined")
        # The work left the pool, or its grader may no longer review it.
        CANCELLED = "cancelled", _("Cancelled")

    public_id = public_id_field()
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="reviews")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reviews")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="reviews")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PEER)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    # A review that was allocated beforehand shows nothing, and may move, until its grader opens it.
    opened_at = models.DateTimeField(null=True, blank=True)
    is_manual = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)  # Or last corrected.
    first_finished_at = models.DateTimeField(null=True, blank=True)
    excluded_at = models.DateTimeField(null=True, blank=True)
    decline_reason = models.TextField(blank=True)
    decline_resolved_at = models.DateTimeField(null=True, blank=True)
    kept_words = models.JSONField(default=list, blank=True)  # Its grader's names, where they are mere words.
    draft = models.JSONField(default=dict, blank=True)  # The form as last typed, unchecked.
    revision = models.PositiveIntegerField(default=0)
    # These two are kept by `comment_words.py`. They outlast an erasure of the comments, so it moves no grade.
    comment_words = models.PositiveIntegerField(default=0)  # Different ones, in all its comments.
    repeats_comment = models.BooleanField(default=False)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["grader", "submission"], name="never_the_same_work_twice")
        ]
        indexes = [
            models.Index(fields=["grader", "assignment"]),
            models.Index(
                fields=["assignment", "expires_at"], condition=Q(state="leased"), name="open_leases"
            ),
        ]

    @cached_property
    def answers(self) -> list[Answer]:
        """What is to be scored, with the rubrics. Neither can change once a review is open."""
        rows = Answer.objects.filter(submission=self.submission_id).select_related("question")
        answers = list(rows.only("question").order_by("question__position", "question_id"))
        prefetch_related_objects([each.question for each in answers], "criteria__levels", "comment_prompts")
        return answers

    @property
    def is_unfinished(self) -> bool:
        return self.state in (self.State.LEASED, self.State.EXPIRED)

    @property
    def is_unopened(self) -> bool:
        return self.state == self.State.LEASED and self.opened_at is None and self.expires_at is None

    @property
    def has_lapsed(self) -> bool:
        """Its time ran out, whether or not anything has marked it as expired yet."""
        return self.is_unfinished and self.expires_at is not None and self.expires_at <= timezone.now()


class ScoreQuerySet(models.QuerySet["Score"]):
    def counted(self) -> "ScoreQuerySet":
        """The scores of `Review.objects.done()`: the only ones that reach an engine or an author."""
        return self.filter(
            review__kind=Review.Kind.PEER, review__state=Review.State.FINISHED, review__excluded_at=None
        )


class Score(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="scores")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="scores")
    value = score_field(null=True, blank=True)  # None where a review is feedback alone.
    levels = models.JSONField(default=list, blank=True)
    comment = models.TextField(blank=True)

    objects = ScoreQuerySet.as_manager()

    class Meta:
        constraints = [
            score_in_range("value"),
            models.UniqueConstraint(fields=["review", "answer"], name="one_score_an_answer"),
        ]


class StaffScore(models.Model):
    class Origin(models.TextChoices):
        HAND = "hand", _("By hand")
        APPEAL = "appeal", _("On appeal")
        GROUP = "group", _("Through a group")
        SUGGESTION = "suggestion", _("An accepted suggestion")
        # It decides the answer's grade, and says nothing about how good the answer is.
        PENALTY = "penalty", _("A penalty")

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="staff_scores")
    marker = models.ForeignKey(Membership, models.CASCADE, related_name="staff_scores")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.HAND)
    # An instructor's, or on appeal. Stored, so that a later change of role moves no grade.
    is_decisive = models.BooleanField(default=False)
    value = score_field()
    levels = models.JSONField(default=list, blank=True)
    comment = models.TextField(blank=True)
    # Ids of rubric items, deleted ones among them. If there are any, the value follows their edits.
    items = models.JSONField(default=list, blank=True)
    scored_at = models.DateTimeField(default=timezone.now)
    revised_at = models.DateTimeField(null=True, blank=True)  # When such an edit last moved the value.

    class Meta:
        constraints = [
            score_in_range("value"),
            # An appeal's score leaves the marker's earlier one, which may have calibrated other grades.
            models.UniqueConstraint(
                fields=["answer", "marker"], condition=~Q(origin="appeal"), name="one_staff_score_a_marker"
            ),
        ]


class CommentQuerySet(models.QuerySet["Comment"]):
    def on_passages(self) -> "CommentQuerySet":
        return self.filter(anchor__isnull=False)

    def counted(self) -> "CommentQuerySet":
        """The comments of `Review.objects.done()`: the only ones by peers that reach an author."""
        return self.filter(
            review__kind=Review.Kind.PEER, review__state=Review.State.FINISHED, review__excluded_at=None
        )


class Comment(models.Model):
    """What a reviewer or a marker wrote on a criterion, a prompt or a passage of one answer.

    The comment on the answer as a whole is part of its score.
    """

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="comments")
    review = models.ForeignKey(Review, models.CASCADE, null=True, blank=True, related_name="comments")
    marker = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="comments")
    # Its writer's browser chooses it, so that a save that is sent twice makes one comment.
    key = models.CharField(max_length=40, default=random_id)
    criterion = models.ForeignKey(Criterion, models.CASCADE, null=True, blank=True, related_name="+")
    prompt = models.ForeignKey(CommentPrompt, models.CASCADE, null=True, blank=True, related_name="+")
    anchor = models.JSONField(null=True, blank=True)  # In the format of `submissions/anchors.py`.
    text = models.TextField()  # As it was typed. A reviewer's name is hidden when it is shown.

    objects = CommentQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(review__isnull=True) ^ Q(marker__isnull=True), name="comment_has_one_writer"
            ),
            models.UniqueConstraint(fields=["review", "key"], name="one_comment_a_key_of_a_review"),
            models.UniqueConstraint(fields=["marker", "answer", "key"], name="one_comment_a_key_of_a_marker"),
            models.UniqueConstraint(fields=["review", "criterion"], name="one_comment_a_criterion"),
            models.UniqueConstraint(fields=["review", "prompt"], name="one_comment_a_prompt"),
        ]


class Flag(models.Model):
    """An author's complaint about a review."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="flags")
    raised_by = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    reason = models.TextField()
    raised_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "raised_by"], name="one_flag_an_author")]


class Rating(models.Model):
    """How helpful one author found a review."""

    class Helpfulness(models.IntegerChoices):
        NOT = 1, _("Not helpful")
        SOMEWHAT = 2, _("Somewhat helpful")
        VERY = 3, _("Very helpful")

    review = models.ForeignKey(Review, models.CASCADE, related_name="ratings")
    author = models.ForeignKey(Membership, models.CASCADE, related_name="ratings")
    helpfulness = models.PositiveSmallIntegerField(choices=Helpfulness)
    # The last one given in the rating period, before the author could see a score. No other enters a grade.
    counted_helpfulness = models.PositiveSmallIntegerField(choices=Helpfulness, null=True, blank=True)
    reply = models.TextField(blank=True)  # As it was typed. The authors' names are hidden when it is shown.
    reply_removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["review", "author"], name="one_rating_an_author")]

    @property
    def standing(self) -> "Rating.Helpfulness":
        """The one that counts, or else the latest."""
        return self.Helpfulness(self.counted_helpfulness or self.helpfulness)


class Separation(models.Model):
    """Two students who never review each other, in any assignment of their course."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="separations")
    first = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    second = models.ForeignKey(Membership, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(first__lt=models.F("second")), name="pair_is_in_order"),
            models.UniqueConstraint(fields=["first", "second"], name="one_separation_a_pair"),
        ]


class FormerTeam(models.Model):
    """Whoever left a team may have helped with its work, even if it was handed in afterwards."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="former_teams")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "team"], name="former_team_once")]


class Example(models.Model):
    """An answer that staff wrote and scored, for students to practise on."""

    public_id = public_id_field()
    question = models.ForeignKey(Question, models.CASCADE, related_name="examples")
    text = models.TextField(_("example answer"), max_length=MAX_ANSWER_LENGTH)
    value = score_field()
    levels = models.JSONField(default=list, blank=True)
    comment = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [score_in_range("value")]


class PracticeReview(models.Model):
    example = models.ForeignKey(Example, models.CASCADE, related_name="attempts")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="practice_reviews")
    value = score_field()
    levels = models.JSONField(default=list, blank=True)
    comment = models.TextField(blank=True)

    class Meta:
        constraints = [
            score_in_range("value"),
            models.UniqueConstraint(fields=["example", "member"], name="one_attempt_an_example"),
        ]


class AdvanceAllocation(models.Model):
    """When an assignment's reviews were last allocated. Work that joins the pool later calls for a top-up."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="advance_allocation")
    allocated_at = models.DateTimeField(default=timezone.now)


class ReviewHold(models.Model):
    """A student was asked to keep their last review for work that is expected by a later deadline."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="review_holds")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="review_holds")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "grader"], name="one_hold_a_grader")]
