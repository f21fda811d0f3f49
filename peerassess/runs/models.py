from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.submissions.models import Answer


class Kind(models.TextChoices):
    GRADING = "grading", _("Grading")
    CLUSTERING = "clustering", _("Clustering")


class RunQuerySet(models.QuerySet["Run"]):
    def current(self, assignment: Assignment, kind: Kind) -> "Run | None":
        """The run whose results pages and grades use. Results are only ever read through a finished run."""
        finished = self.filter(assignment=assignment, kind=kind, state=Run.State.FINISHED)
        return finished.order_by("snapshot_at", "pk").last()


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        FINISHED = "finished", _("Finished")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    requested_by = models.ForeignKey(Membership, models.SET_NULL, null=True, blank=True, related_name="+")
    method = models.CharField(max_length=200)  # The grading method, or the encoder.
    parameters = models.JSONField(default=dict, blank=True)
    seed = models.PositiveIntegerField(default=0)
    version = models.CharField(max_length=40, blank=True)
    attempt = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    queued_at = models.DateTimeField(default=timezone.now)
    snapshot_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = RunQuerySet.as_manager()


class AnswerResult(models.Model):
    """What a grading run made of one answer. An answer that it could not grade has no row."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="answer_results")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="results")
    rank = models.PositiveIntegerField()
    grade = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    reviews = models.PositiveIntegerField()
    mean = models.FloatField(null=True)
    spread = models.FloatField(null=True)
    factorization_rank = models.PositiveIntegerField(null=True)
    # With `mean`, these add up to the grade.
    for_graders = models.FloatField(default=0)
    for_text = models.FloatField(default=0)
    for_scale = models.FloatField(default=0)
    is_estimate = models.BooleanField(default=False)  # From its text alone: no grade until staff confirm it.
    usefulness = models.FloatField(default=0)  # How much a staff score here would help.


class GraderResult(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="grader_results")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="grader_results")
    grade = models.FloatField(null=True)
    reviews = models.PositiveIntegerField()
    leniency = models.FloatField(null=True)
    agreement = models.FloatField(null=True)
    cosine_grade = models.FloatField(null=True)


class Cluster(models.Model):
    """A group as a clustering run found it. Staff edit copies of these."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="clusters")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    typical = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    phrases = models.JSONField(default=list)
    is_blank = models.BooleanField(default=False)


class Placement(models.Model):
    """Where a clustering run put one answer. Opaque answers are put nowhere."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="placements")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="placements")
    subgroup = models.PositiveIntegerField()
    order = models.PositiveIntegerField()  # In which to grade by hand, from 1.
    x = models.FloatField()
    y = models.FloatField()
