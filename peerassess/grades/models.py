from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.fields import score_field, score_in_range
from peerassess.jobs.attempts import is_under_way
from peerassess.runs.models import Run
from peerassess.submissions.models import Answer, Submission


class GradeComponent(models.TextChoices):
    AUTHOR = "author", _("Grade as author")
    GRADER = "grader", _("Grade as reviewer")
    FINAL = "final", _("Final grade")


class Override(models.Model):
    """An instructor's grade in place of the computed one. Runs never touch it."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="overrides")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="overrides")
    part = models.CharField(max_length=10, choices=GradeComponent)
    value = score_field()
    reason = models.TextField()
    # A 0 for handing nothing in. It holds only while that is so: work may come by an extension or a draft.
    is_for_missing_work = models.BooleanField(default=False)

    class Meta:
        constraints = [
            score_in_range("value"),
            models.UniqueConstraint(fields=["assignment", "member", "part"], name="one_override_a_part"),
        ]


class Release(models.Model):
    """One act of showing grades to the class, or to one student."""

    class State(models.TextChoices):
        UNDER_WAY = "under-way", _("Under way")
        FINISHED = "finished", _("Released")
        OUTDATED = "outdated", _("Stopped: grades changed after you looked at them")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="releases")
    member = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")  # None: the class.
    # None: its date had come.
    released_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    holds_back = models.BooleanField(default=False)  # It leaves out the students who have something open.
    held_back = models.JSONField(default=list)  # Their ids, once it has finished.
    state = models.CharField(max_length=10, choices=State, default=State.UNDER_WAY)
    fingerprint = models.CharField(max_length=64, blank=True)  # Of the changes that the instructor saw.
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    requested_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment"], condition=Q(state="under-way"), name="one_release_at_a_time"
            )
        ]

    @property
    def has_worker(self) -> bool:
        return is_under_way("release", self.pk)


class AutoRelease(models.Model):
    """What has come of an assignment's release date. It goes when the date is changed."""

    class State(models.TextChoices):
        UNDER_WAY = "under-way", _("Under way")
        RELEASED = "released", _("Released")
        STOPPED = "stopped", _("Nothing was released")
        REPLACED = "replaced", _("An instructor released the grades first")

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="auto_release")
    state = models.CharField(max_length=10, choices=State, default=State.UNDER_WAY)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    release = models.ForeignKey(Release, models.SET_NULL, null=True, related_name="+")
    restarts = models.PositiveSmallIntegerField(default=0)  # Because grades changed meanwhile.
    obstacles = models.JSONField(default=list)  # What stopped it: values of `ReleaseObstacle`.
    ended_at = models.DateTimeField(null=True)


class ReleasedGradeQuerySet(models.QuerySet["ReleasedGrade"]):
    def current(self) -> "ReleasedGradeQuerySet":
        """What students see. A row never changes: whatever differs in a later release is a new row."""
        return self.filter(is_current=True)


class ReleasedGrade(models.Model):
    """One student's grades as a release pinned them. None is no grade, which is not 0."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="grades")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="released_grades")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="released_grades")
    is_current = models.BooleanField(default=False)
    author = score_field(null=True)
    grader = score_field(null=True)
    final = score_field(null=True)
    points = models.DecimalField(max_digits=7, decimal_places=2, null=True)
    is_excused = models.BooleanField(default=False)
    result = models.JSONField()  # A `PinnedResult`: how the grades came about, and the feedback.
    digest = models.CharField(max_length=64)  # Of the result, to tell quickly who changes.
    # When a release, other than on appeal, last changed these grades. The time to appeal runs from then.
    graded_at = models.DateTimeField()

    objects = ReleasedGradeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "member"], condition=Q(is_current=True), name="one_current_grade"
            )
        ]


class Appeal(models.Model):
    class Outcome(models.TextChoices):
        UPHELD = "upheld", _("The grade stands")
        CHANGED = "changed", _("The grade was changed")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="appeals")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="appeals")
    # None: it is about something else, such as the grade as reviewer or a late penalty.
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="appeals")
    reason = models.TextField()
    raised_at = models.DateTimeField(default=timezone.now)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    reply = models.TextField(blank=True)
    decided_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["raised_at", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["answer"], condition=Q(outcome=""), name="one_open_appeal_an_answer"
            ),
            models.UniqueConstraint(
                fields=["assignment", "member"],
                condition=Q(outcome="", answer=None),
                name="one_other_open_appeal",
            ),
        ]


class Claim(models.Model):
    """Keeps an answer in the queue from everyone but its holder, for a while."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="claim")
    holder = models.ForeignKey(Membership, models.CASCADE, related_name="claims")
    expires_at = models.DateTimeField()


class TeamAssessment(models.Model):
    """One author's ratings of all who share their work, themselves included. Only staff read another's."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="team_assessments")
    rater = models.ForeignKey(Membership, models.CASCADE, related_name="team_assessments")
    note = models.TextField(blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "rater"], name="one_assessment_a_rater")]


class TeammateRating(models.Model):
    class Contribution(models.IntegerChoices):
        NOTHING = 0, _("Nothing")
        MUCH_LESS = 1, _("Much less")
        LESS = 2, _("A little less")
        FAIR = 3, _("A fair share")
        MORE = 4, _("A little more")
        MUCH_MORE = 5, _("Much more")

    assessment = models.ForeignKey(TeamAssessment, models.CASCADE, related_name="teammate_ratings")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    value = models.PositiveSmallIntegerField(choices=Contribution)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessment", "member"], name="one_rating_a_teammate")]


class FactorDecision(models.Model):
    """A student's factor on their team's grade, as an instructor approved or changed it."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="factor_decisions")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="factor_decisions")
    value = models.DecimalField(max_digits=3, decimal_places=2)
    # A changed factor stands whatever the ratings say. An approved one lapses when they give another.
    is_changed = models.BooleanField(default=False)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "member"], name="one_factor_an_author")]
