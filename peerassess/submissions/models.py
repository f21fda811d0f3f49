from datetime import datetime
from random import random

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership, Section, Team
from peerassess.fields import public_id_field

MAX_ANSWER_LENGTH = 50_000
# A revision's note on what was changed is saved, merged, kept and erased like an answer, under this id.
CHANGE_NOTE = 0


def shuffle_key() -> float:
    return random()


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def not_withdrawn(self) -> "SubmissionQuerySet":
        return self.filter(withdrawn_at=None)

    def in_pool(self, at: datetime | None = None) -> "SubmissionQuerySet":
        """Work that can no longer change, and so can be reviewed and graded."""
        return self.not_withdrawn().filter(final_at__lte=at or timezone.now())

    def note_authors_reviewing(self) -> int:
        """Its authors can now read their classmates' answers, so nothing that they send may replace it."""
        now = timezone.now()
        return self.update(
            frozen_at=Coalesce("frozen_at", now), reviewing_since=Coalesce("reviewing_since", now)
        )


class Submission(models.Model):
    """What a student or team handed in. Imported work may lack authors, text or some answers."""

    public_id = public_id_field()
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    authors = models.ManyToManyField(Membership, through="Authorship", related_name="submissions")
    # They left the team after its writing began. They get no grade from it, and never review it.
    former_authors = models.ManyToManyField(Membership, blank=True, related_name="former_submissions")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="submissions")
    section = models.ForeignKey(Section, models.SET_NULL, null=True, blank=True, related_name="+")
    # It was collected elsewhere, so it follows no deadline, and a later file may correct it.
    is_imported = models.BooleanField(default=False)
    label = models.CharField(max_length=200, blank=True)  # Its id in the file it was imported from.
    handed_in_at = models.DateTimeField(default=timezone.now)
    accepted_at = models.DateTimeField(null=True, blank=True)  # Of a draft that staff handed in.
    # When it enters the pool: at its authors' own deadline, or on arrival if that was later.
    final_at = models.DateTimeField(default=timezone.now)
    # When someone first began to grade it, or its authors made it final. No extension reopens it then.
    frozen_at = models.DateTimeField(null=True, blank=True)
    reviewing_since = models.DateTimeField(null=True, blank=True)  # When one of its authors began to review.
    withdrawn_at = models.DateTimeField(null=True, blank=True)  # When its last author dropped the course.
    kept_words = models.JSONField(default=list, blank=True)  # Its authors' names, where they are mere words.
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
        indexes = [
            models.Index(fields=["assignment", "load", "shuffle"], name="least_reviewed_first"),
            models.Index(
                fields=["assignment", "section", "load", "shuffle"], name="least_reviewed_in_section"
            ),
        ]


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

    def to_grade(self) -> "AnswerQuerySet":
        """The pool, less what was erased with its last author and stays only for its reviewers' sake."""
        authors = Authorship.objects.filter(submission=OuterRef("submission"))
        remaining = authors.filter(member__erased_at=None)
        return self.in_pool().filter(Q(is_opaque=False) | Exists(remaining) | ~Exists(authors))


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


class Draft(models.Model):
    """The working copy of one student or team. Its row is what competing tabs and teammates lock."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="drafts")
    member = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="drafts")
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="drafts")
    # They left the team while it had text, which may still name them.
    former_writers = models.ManyToManyField(Membership, blank=True, related_name="former_drafts")
    texts = models.JSONField(default=dict, blank=True)  # By question id.
    revision = models.PositiveIntegerField(default=0)
    # For each of its last revisions, the splices that undo it. A stale save is merged from them.
    history = models.JSONField(default=list, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)
    is_handed_in = models.BooleanField(default=False)  # Nothing has changed since the last hand-in.
    is_carried_over = models.BooleanField(default=False)  # It has been filled with the work that it revises.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(member__isnull=True) ^ Q(team__isnull=True), name="draft_has_one_holder"
            ),
            models.UniqueConstraint(fields=["assignment", "member"], name="one_draft_a_member"),
            models.UniqueConstraint(fields=["assignment", "team"], name="one_draft_a_team"),
        ]

    @property
    def change_note(self) -> str:
        return self.texts.get(str(CHANGE_NOTE), "")


class KeptTextQuerySet(models.QuerySet["KeptText"]):
    def acceptable(self) -> "KeptTextQuerySet":
        return self.exclude(reason=KeptText.Reason.MOVED)


class KeptText(models.Model):
    """A student's answers that are in no draft and no hand-in, and that must not be lost."""

    class Reason(models.TextChoices):
        LATE = "late", _("Sent after handing in had closed")
        REPLACED = "replaced", _("The draft before staff accepted another text")
        MOVED = "moved", _("Written before a change of team")
        MERGED = "merged", _("Written under a second row of the roster")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="kept_texts")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="kept_texts")
    reason = models.CharField(max_length=10, choices=Reason)
    texts = models.JSONField()  # By question id.
    saved_at = models.DateTimeField()

    objects = KeptTextQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def can_be_accepted(self) -> bool:
        """Not another team's text, whose writers might then review it."""
        return self.reason != self.Reason.MOVED

    @property
    def answers(self) -> list[dict[str, int | str]]:
        return [
            {"question": int(pk), "text": text} for pk, text in self.texts.items() if int(pk) != CHANGE_NOTE
        ]

    @property
    def change_note(self) -> str:
        return self.texts.get(str(CHANGE_NOTE), "")


class Version(models.Model):
    """One hand-in, kept as it was. Its public id is the receipt."""

    public_id = public_id_field()
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="versions")
    authors = models.ManyToManyField(Membership, related_name="versions")  # As they were then.
    # An author, or the member of staff who accepted a draft.
    handed_in_by = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    handed_in_at = models.DateTimeField(default=timezone.now)
    was_accepted = models.BooleanField(default=False)
    texts = models.JSONField(default=dict, blank=True)  # By question id.
    attachments: "models.ManyToManyField[Attachment, models.Model]" = models.ManyToManyField(
        "Attachment", blank=True, related_name="versions"
    )

    class Meta:
        ordering = ["pk"]

    @property
    def change_note(self) -> str:
        return self.texts.get(str(CHANGE_NOTE), "")


class Attachment(models.Model):
    """An uploaded file. The original and all that was made of it lie in one folder of the storage."""

    public_id = public_id_field()
    question = models.ForeignKey(Question, models.CASCADE, related_name="attachments")
    uploaded_by = models.ForeignKey(Membership, models.CASCADE, related_name="attachments")
    # Where it is now. With neither, it is kept for an earlier version.
    draft = models.ForeignKey(Draft, models.SET_NULL, null=True, blank=True, related_name="attachments")
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, blank=True, related_name="attachments")
    # The file of the earlier work that a revision started with, of which this is a copy.
    carried_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=10)  # The suffix of its copy.
    name = models.CharField(max_length=255)  # As uploaded: never shown to a peer.
    size = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=64, blank=True)  # Of the original.
    text = models.TextField(blank=True)  # With its writers' names masked.
    names_hidden = models.PositiveIntegerField(default=0)
    pictures = models.PositiveSmallIntegerField(default=0)  # A PDF's pages, or the pictures in a document.
    # It holds a scan or a picture: the models cannot read that, and no name in it was found.
    is_opaque = models.BooleanField(default=False)
    is_cleaned = models.BooleanField(default=True)  # If we cannot look into it, the original is its copy.
    cautions = models.JSONField(default=list, blank=True)  # Keys of `file_messages.CAUTIONS`.
    contents_version = models.PositiveSmallIntegerField(default=0)  # With 0, it has no `contents.json`.

    class Meta:
        ordering = ["pk"]

    @property
    def original_path(self) -> str:
        return f"attachments/{self.public_id}/original"

    @property
    def copy_path(self) -> str:
        return f"attachments/{self.public_id}/copy.{self.kind}" if self.is_cleaned else self.original_path

    @property
    def contents_path(self) -> str:
        return f"attachments/{self.public_id}/contents.json"

    @property
    def paths(self) -> set[str]:
        pictures = map(self.picture_path, range(1, self.pictures + 1))
        return {self.original_path, self.copy_path, self.contents_path, *pictures}

    def picture_path(self, number: int) -> str:
        return f"attachments/{self.public_id}/{number}.jpg"
