from random import random

from django.db import models
from django.db.models import Q
from django.utils import timezone

from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership, Section, Team
from peerassess.fields import public_id_field

MAX_ANSWER_LENGTH = 50_000


def shuffle_key() -> float:
    return random()


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def standing(self) -> "SubmissionQuerySet":
        return self.filter(withdrawn_at=None)

    def in_pool(self) -> "SubmissionQuerySet":
        """Work that can no longer change, and so can be reviewed and graded."""
        return self.standing().filter(final_at__lte=timezone.now())


class Submission(models.Model):
    """What a student or team handed in. Imported work may lack authors, text or some answers."""

    public_id = public_id_field()
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    authors = models.ManyToManyField(Membership, through="Authorship", related_name="submissions")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="submissions")
    section = models.ForeignKey(Section, models.SET_NULL, null=True, blank=True, related_name="+")
    label = models.CharField(max_length=200, blank=True)  # Its id in the file it was imported from.
    handed_in_at = models.DateTimeField(default=timezone.now)
    # When it enters the pool: at its authors' own deadline, or at hand-in if it was late.
    final_at = models.DateTimeField(default=timezone.now)
    # When someone first began to grade it. From then on no extension reopens it.
    frozen_at = models.DateTimeField(null=True, blank=True)
    withdrawn_at = models.DateTimeField(null=True, blank=True)  # When its last author dropped the course.
    load = models.PositiveIntegerField(default=0)  # Peer reviews that are finished or under way.
    shuffle = models.FloatField(default=shuffle_key)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "team"], name="one_submission_a_team"),
            models.UniqueConstraint(
                fields=["assignment", "label"], condition=~Q(label=""), name="one_submission_a_label"
            ),
        ]
        indexes = [models.Index(fields=["assignment", "load", "shuffle"], name="least_reviewed_first")]


class Authorship(models.Model):
    """Copied from the team at hand-in, so that a later change of teams rewrites no history."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="authorships")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="authorships")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="authorships")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member"], name="one_submission_an_author")
        ]


class AnswerQuerySet(models.QuerySet["Answer"]):
    def in_pool(self) -> "AnswerQuerySet":
        return self.filter(submission__withdrawn_at=None, submission__final_at__lte=timezone.now())


class Answer(models.Model):
    """The latest version of a submission's answer to one question."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="answers")
    question = models.ForeignKey(Question, models.CASCADE, related_name="answers")
    text = models.TextField(blank=True)
    attachment_text = models.TextField(blank=True)
    # There is more to it than the models can read: a scan, a picture, an import without text, erased text.
    is_opaque = models.BooleanField(default=False)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "question"], name="one_answer_a_question")
        ]

    @property
    def readable_text(self) -> str | None:
        """What the models get. None is unknown, which is not the same as blank."""
        return None if self.is_opaque else "\n\n".join(filter(None, [self.text, self.attachment_text]))
