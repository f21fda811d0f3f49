from collections.abc import Iterable
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import PLAIN_METHODS, Assignment, Question
from peerassess.courses.models import Membership
from peerassess.submissions.models import Answer


class RunKind(models.TextChoices):
    GRADING = "grading", _("Grading")
    CLUSTERING = "clustering", _("Similar answers")


class Schedule(models.Model):
    """When to start a run. Every published assignment gets those that follow its deadlines."""

    class Trigger(models.TextChoices):
        HAND_IN = "hand-in", _("When hand-in closes")
        REVIEWING = "reviewing", _("When reviewing closes")
        TIME = "time", _("At a given time")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="schedules")
    kind = models.CharField(max_length=10, choices=RunKind)
    trigger = models.CharField(max_length=10, choices=Trigger)
    at = models.DateTimeField(null=True, blank=True)
    every = models.DurationField(null=True, blank=True)
    until = models.DateTimeField(null=True, blank=True)
    is_paused = models.BooleanField(default=False)
    fired_for = models.DateTimeField(null=True, blank=True)  # The last moment that was dealt with.
    skipped_because = models.TextField(blank=True)  # Why no run was started for that moment.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(trigger="time") ^ Q(at__isnull=True), name="time_or_deadline_triggers"
            ),
            models.UniqueConstraint(
                fields=["assignment", "kind", "trigger"], condition=Q(at=None), name="one_schedule_a_deadline"
            ),
        ]


class RunQuerySet(models.QuerySet["Run"]):
    def active(self) -> "RunQuerySet":
        return self.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING])

    def current(self, assignment: Assignment, kind: RunKind) -> "Run | None":
        """The run whose results pages and grades use. Results are only ever read through a finished run."""
        return self.filter(assignment=assignment).finished_in_order(kind).last()

    def current_ids(self, assignments: Iterable[Assignment], kind: RunKind) -> list[int]:
        """Of the `current` run of each assignment that has one."""
        runs = self.filter(assignment__in=assignments).finished_in_order(kind)
        return list(dict(runs.values_list("assignment", "pk")).values())

    def finished_in_order(self, kind: RunKind) -> "RunQuerySet":
        return self.filter(kind=kind, state=Run.State.FINISHED).order_by("snapshot_at", "pk")


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        FINISHED = "finished", _("Finished")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=10, choices=RunKind)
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

    # A schedule and its moment: however many schedulers notice it, there is one run.
    key = models.CharField(max_length=60, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], condition=~Q(key=""), name="one_run_a_key")]
        indexes = [models.Index(fields=["state"])]

    def __str__(self) -> str:
        return _("%(kind)s, calculation %(number)s") % {"kind": self.get_kind_display(), "number": self.pk}

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def can_be_retried(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED)

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None


class QuestionRun(models.Model):
    """A run's work on one question, and what it found out about the question as a whole."""

    class State(models.TextChoices):
        WAITING = "waiting"
        TAKEN = "taken"
        DONE = "done"

    run = models.ForeignKey(Run, models.CASCADE, related_name="question_runs")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.DONE)
    progress = models.FloatField(default=0)
    # How many of each went in. With staff scores, a grading run is on the staff's scale.
    answers = models.PositiveIntegerField(default=0)
    peer_scores = models.PositiveIntegerField(default=0)
    staff_scores = models.PositiveIntegerField(default=0)
    text_digest = models.CharField(max_length=64, blank=True)
    warnings = models.JSONField(default=list)  # Each with a code and a message.
    parameters = models.JSONField(default=dict)
    comparison = models.JSONField(default=list)  # Each with a method, auc, rmse and answers.
    elbow = models.JSONField(default=list)  # Pairs: a number of groups, and the share of variance left.
    trained_on = models.JSONField(default=list)  # Ids of the answers that fine-tuning saw.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "question"], name="one_question_run_a_question")
        ]

    @property
    def staff_move(self) -> float | None:
        """The points by which staff scores moved the other answers' grades, on average."""
        return self.parameters.get("staff_move")

    @property
    def shift_margin(self) -> float | None:
        """How far the class as a whole may still lie from where staff would put it."""
        return self.parameters.get("shift_margin")

    @property
    def is_calibrated(self) -> bool:
        return self.staff_scores > 0 and self.run.method not in PLAIN_METHODS


class Snapshot(models.Model):
    """What went into a question run: ids and numbers, but no answer's text. `snapshots.py` packs it."""

    question_run = models.OneToOneField(
        QuestionRun, models.CASCADE, primary_key=True, related_name="snapshot"
    )
    prompt = models.TextField(blank=True)
    reference = models.TextField(blank=True)
    arrays = models.BinaryField()


class AnswerResult(models.Model):
    """What a grading run made of one answer. An answer that it could not grade has no row."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="answer_results")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="results", db_index=False)
    rank = models.PositiveIntegerField()
    grade = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    # The likely range of its place. Runs of earlier versions have none.
    best_rank = models.PositiveIntegerField(null=True)
    worst_rank = models.PositiveIntegerField(null=True)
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
    # The run was given its score by hand, so `grade` rests on that score and must not outlive it.
    is_staff_scored = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["answer", "run"], name="one_result_an_answer")]


class AccuracyReason(models.TextChoices):
    """What above all decided a reviewer's accuracy. The values are those of the `grading` package."""

    CLOSE = "close", _("The scores followed the work closely.")
    FAIR = "fair", _("The scores followed the work fairly well.")
    LOOSE = "loose", _("The scores followed the work only loosely: they often lay far from the others’.")
    FEW_REVIEWS = "few-reviews", _("There were too few scores to go by, so the benefit of the doubt applies.")
    EQUAL_ANSWERS = (
        "equal-answers",
        _("The scores were much alike, but so was the work, so that costs little."),
    )
    ONE_SCORE = "one-score", _("Work that others found very different was given much the same score.")
    UNRELATED = "unrelated", _("The scores did not rise and fall with how good others found the work.")
    REVERSED = "reversed", _("The scores were high where others’ were low, and low where others’ were high.")
    ORDER = "order", _("What counts is how far the scores put the work in the same order as the class did.")
    NO_ORDER = "no-order", _("The scores put no answer above another, which earns half of the accuracy.")


class GraderResult(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="grader_results")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="grader_results")
    grade = models.FloatField(null=True)
    reviews = models.PositiveIntegerField()
    leniency = models.FloatField(null=True)
    agreement = models.FloatField(null=True)
    cosine_grade = models.FloatField(null=True)
    reason = models.CharField(max_length=20, choices=AccuracyReason, blank=True)


class Cluster(models.Model):
    """A group as a clustering run found it. Staff edit copies of these."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="clusters")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    typical = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    phrases = models.JSONField(default=list)
    is_blank = models.BooleanField(default=False)


class ClusterPlacement(models.Model):
    """Where a clustering run put one answer. Opaque answers are put nowhere."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="placements")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="placements")
    subgroup = models.PositiveIntegerField()
    order = models.PositiveIntegerField()  # In which to grade by hand, from 1.
    x = models.FloatField()
    y = models.FloatField()


class NearCopyPair(models.Model):
    """Two long answers that share most of their wording."""

    question_run = models.ForeignKey(QuestionRun, models.CASCADE, related_name="near_copies")
    first = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    second = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    overlap = models.FloatField()
