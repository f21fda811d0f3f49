import re
from collections.abc import Collection
from decimal import Decimal

from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.courses.models import Course, Membership, Team
from peerassess.fields import MAX_SCORE, public_id_field

MAX_PROMPT_LENGTH = 20_000
MAX_DESCRIPTION_LENGTH = 1000
MAX_WORD_LIMIT = 50_000
MAX_REVIEWS = 30
MAX_POINTS = 1000  # Of a question, and of a rubric item.
MAX_ITEM_LENGTH = 300
MAX_MIN_COMMENT_WORDS = 1000
PLAIN_METHODS = ("mean", "median")  # With these, a staff score moves no grade but its own answer's.
POSITIVE = [MinValueValidator(Decimal("0.01"))]


class Assignment(models.Model):
    class Mode(models.TextChoices):
        PEERS = "peers", _("Students review each other")
        STAFF = "staff", _("Staff grade it, in groups of similar answers")
        FEEDBACK = "feedback", _("Nobody: students give each other feedback, without grades")

    class Practice(models.TextChoices):
        OPTIONAL = "optional", _("Optional")
        REQUIRED = "required", _("Required before the first review")

    class Allocation(models.TextChoices):
        ON_DEMAND = "on-demand", _("One at a time, as students ask")
        IN_ADVANCE = "in-advance", _("All at once, when reviewing opens")

    class Sections(models.TextChoices):
        ANY = "any", _("From any section")
        WITHIN = "within", _("From the reviewer's own section")
        ACROSS = "across", _("From other sections")

    public_id = public_id_field()
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(_("title"), max_length=200)
    instructions = models.TextField(_("instructions"), max_length=MAX_PROMPT_LENGTH, blank=True)
    mode = models.CharField(_("who grades"), max_length=10, choices=Mode, default=Mode.PEERS)
    in_teams = models.BooleanField(_("teams hand in together"), default=False)
    points = models.DecimalField(
        _("points in the gradebook"), max_digits=7, decimal_places=2, default=10, validators=POSITIVE
    )
    # With feedback alone, `points` are given for taking part, or not at all.
    gives_credit = models.BooleanField(_("give credit for taking part"), default=False)
    revises = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, editable=False, related_name="revisions"
    )
    same_reviewers = models.BooleanField(_("ask the draft's reviewers again"), default=False)

    published_at = models.DateTimeField(null=True, blank=True)
    opens_at = models.DateTimeField(_("opens"))
    submit_by = models.DateTimeField(_("hand in by"))
    review_by = models.DateTimeField(_("review by"), null=True, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)
    auto_release_at = models.DateTimeField(_("release grades automatically on"), null=True, blank=True)
    # Release 0.1.0 released its grades, so it keeps that release's count of late days and of reviews owed.
    has_first_rules = models.BooleanField(default=False, editable=False)

    grace_minutes = models.PositiveIntegerField(
        _("grace period in minutes"), default=0, validators=[MaxValueValidator(7 * 24 * 60)]
    )
    late_until = models.DateTimeField(_("accept late work until"), null=True, blank=True)
    late_penalty = models.PositiveSmallIntegerField(
        _("penalty for each day, in percent"), default=0, validators=[MaxValueValidator(100)]
    )

    reviews_required = models.PositiveSmallIntegerField(
        _("reviews by each student"),
        default=4,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_REVIEWS)],
    )
    grader_weight = models.PositiveSmallIntegerField(
        _("share of the grade for reviewing, in percent"), default=20, validators=[MaxValueValidator(100)]
    )
    allocation = models.CharField(
        _("hand out reviews"), max_length=10, choices=Allocation, default=Allocation.ON_DEMAND
    )
    sections = models.CharField(_("work to review"), max_length=10, choices=Sections, default=Sections.ANY)
    lease_hours = models.PositiveSmallIntegerField(
        _("hours to finish a review"), default=4, validators=[MinValueValidator(1), MaxValueValidator(720)]
    )
    practice = models.CharField(
        _("practice reviews"), max_length=10, choices=Practice, default=Practice.OPTIONAL
    )
    self_assessment = models.BooleanField(_("students may assess their own work"), default=False)
    min_comment_words = models.PositiveSmallIntegerField(
        _("different words that a review must have"),
        default=0,
        validators=[MaxValueValidator(MAX_MIN_COMMENT_WORDS)],
    )
    asks_criterion_comments = models.BooleanField(_("ask for a comment on each criterion"), default=False)
    helpfulness_weight = models.PositiveSmallIntegerField(
        _("share of the grade as reviewer for helpfulness, in percent"),
        default=0,
        validators=[MaxValueValidator(100)],
    )
    rating_days = models.PositiveSmallIntegerField(
        _("days to rate the comments"), default=3, validators=[MinValueValidator(1), MaxValueValidator(60)]
    )
    appeal_days = models.PositiveSmallIntegerField(
        _("days to appeal"), default=7, validators=[MaxValueValidator(365)]
    )

    # Use `has_teammate_ratings` to ask whether they do.
    rates_teammates = models.BooleanField(_("teammates rate each other's contribution"), default=False)
    teammate_cap = models.PositiveSmallIntegerField(
        _("largest change to a grade, in percent"), default=20, validators=[MaxValueValidator(100)]
    )
    teammate_days = models.PositiveSmallIntegerField(
        _("days to rate teammates"), default=3, validators=[MinValueValidator(1), MaxValueValidator(60)]
    )

    method = models.CharField(_("grading method"), max_length=40, default="consensus")
    use_text = models.BooleanField(_("let the grades of similar answers adjust each grade"), default=True)
    encoder = models.CharField(_("encoder"), max_length=200, blank=True)  # Blank: the best one installed.
    algorithm = models.CharField(_("clustering algorithm"), max_length=40, blank=True)  # Blank: the default.

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["submit_by", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(submit_by__gt=F("opens_at")),
                name="hand_in_follows_opening",
                violation_error_message=_("The hand-in deadline must come after the assignment opens."),
            ),
            models.CheckConstraint(
                condition=Q(mode="staff") | Q(review_by__isnull=False, review_by__gt=F("submit_by")),
                name="reviewing_follows_hand_in",
                violation_error_message=_("Reviewing needs a deadline, after the hand-in deadline."),
            ),
            models.CheckConstraint(
                condition=Q(late_until__isnull=True) | Q(late_until__gt=F("submit_by")),
                name="cut_off_follows_hand_in",
                violation_error_message=_("The cut-off for late work must come after the hand-in deadline."),
            ),
            models.CheckConstraint(
                condition=Q(rates_teammates=False) | Q(in_teams=True),
                name="only_teams_rate_teammates",
                violation_error_message=_("Teammates can rate each other only where teams hand in together."),
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_peer_reviewed(self) -> bool:
        """Students review each other, with or without grades."""
        return self.mode != self.Mode.STAFF

    @property
    def is_peer_graded(self) -> bool:
        """Their scores make grades."""
        return self.mode == self.Mode.PEERS

    @property
    def is_feedback_only(self) -> bool:
        """Nobody scores, and nothing is computed or released."""
        return self.mode == self.Mode.FEEDBACK

    @property
    def is_in_gradebook(self) -> bool:
        return self.gives_credit or not self.is_feedback_only

    @property
    def counts_helpfulness(self) -> bool:
        """Then authors have a period for rating the comments on their work."""
        return self.is_peer_graded and self.helpfulness_weight > 0

    @property
    def has_teammate_ratings(self) -> bool:
        """Feedback alone gives the team no grade to share out."""
        return self.rates_teammates and not self.is_feedback_only

    @property
    def follows_staff_scale(self) -> bool:
        return self.method not in PLAIN_METHODS

    @property
    def author_weight(self) -> int:
        return 100 - self.grader_weight


class FileKind(models.TextChoices):
    DOCUMENTS = "documents", _("Documents: PDF and Word")
    PICTURES = "pictures", _("Pictures: photos and screenshots")
    CODE = "code", _("Code: source and text files, notebooks and ZIPs")
    MEDIA = "media", _("Video and sound: MP4, WebM, MP3 and M4A")
    OTHER = "other", _("Any other file, as a download")


def usual_kinds() -> list[str]:
    return [FileKind.DOCUMENTS.value, FileKind.PICTURES.value]


class Question(models.Model):
    """A prompt and its rubric. Without criteria, it takes a plain score from 0 to 10."""

    class Start(models.TextChoices):
        FULL = "full", _("Full marks, and items take points off")
        ZERO = "zero", _("Zero, and items add points")

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField(default=0)
    title = models.CharField(_("title"), max_length=200)
    prompt = models.TextField(_("question"), max_length=MAX_PROMPT_LENGTH, blank=True)
    reference = models.TextField(_("reference answer"), max_length=MAX_PROMPT_LENGTH, blank=True)
    weight = models.DecimalField(_("weight"), max_digits=6, decimal_places=2, default=1, validators=POSITIVE)
    word_limit = models.PositiveIntegerField(
        _("word limit"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_WORD_LIMIT)],
    )
    takes_attachments = models.BooleanField(_("students may attach files"), default=False)
    file_kinds = models.JSONField(default=usual_kinds)  # Which, if they may. Use `accepts`.
    frozen_at = models.DateTimeField(null=True, blank=True)  # When the rubric was first used.
    # What staff count in, from its first rubric item on. Its share of the grade is still its weight.
    points = models.DecimalField(
        _("staff score it out of"),
        max_digits=6,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[*POSITIVE, MaxValueValidator(MAX_POINTS)],
    )
    items_start = models.CharField(_("a score starts from"), max_length=10, choices=Start, default=Start.FULL)
    revises = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.CheckConstraint(condition=Q(weight__gt=0), name="question_has_weight")]

    def __str__(self) -> str:
        return self.title

    @property
    def full_title(self) -> str:
        return f"{self.assignment} · {self}"

    @property
    def out_of(self) -> Decimal:
        return self.points or MAX_SCORE

    @property
    def accepts(self) -> list[str]:
        """The kinds of file that students may attach."""
        return self.file_kinds if self.takes_attachments else []

    @accepts.setter
    def accepts(self, kinds: Collection[str]) -> None:
        self.takes_attachments = bool(kinds)
        self.file_kinds = [kind for kind in FileKind.values if kind in kinds] or usual_kinds()


class QuestionFile(models.Model):
    """A picture or a download. It is the course's, since it is uploaded before its question is saved."""

    public_id = public_id_field()
    course = models.ForeignKey(Course, models.CASCADE, related_name="question_files")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    is_picture = models.BooleanField()  # Then it is a JPEG that we wrote ourselves.
    needed_at = models.DateTimeField(default=timezone.now)  # When it came, or was last seen in use.

    @property
    def path(self) -> str:
        return f"attachments/{self.public_id}/question-file"

    @property
    def address(self) -> str:
        return f"upload:{self.public_id}"

    def as_markdown(self, description: str) -> str:
        words = " ".join((description if self.is_picture else self.name).split())
        escaped = re.sub(r"([][\\`*_$~<&|])", r"\\\1", words)
        return f"{'!' if self.is_picture else ''}[{escaped}]({self.address})"


class Criterion(models.Model):
    question = models.ForeignKey(Question, models.CASCADE, related_name="criteria")
    position = models.PositiveIntegerField(default=0)
    title = models.CharField(_("criterion"), max_length=200)
    weight = models.DecimalField(_("weight"), max_digits=6, decimal_places=2, default=1, validators=POSITIVE)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.CheckConstraint(condition=Q(weight__gt=0), name="criterion_has_weight")]

    def __str__(self) -> str:
        return self.title


class Level(models.Model):
    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="levels")
    title = models.CharField(_("level"), max_length=100)
    description = models.CharField(_("description"), max_length=1000, blank=True)
    points = models.DecimalField(
        _("points"), max_digits=6, decimal_places=2, validators=[MinValueValidator(0)]
    )

    class Meta:
        ordering = ["points", "pk"]
        constraints = [models.CheckConstraint(condition=Q(points__gte=0), name="level_is_not_negative")]

    def __str__(self) -> str:
        return self.title


class CommentPrompt(models.Model):
    """Something that reviewers are asked to write about, such as "What is the strongest point?"."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="comment_prompts")
    position = models.PositiveIntegerField(default=0)
    text = models.CharField(_("prompt"), max_length=300)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.text


class RubricItemQuerySet(models.QuerySet["RubricItem"]):
    def live(self) -> "RubricItemQuerySet":
        return self.filter(is_deleted=False)


class RubricItem(models.Model):
    """Something that staff found in answers, with what it adds or takes off in the question's own points."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="rubric_items")
    number = models.PositiveSmallIntegerField()  # It gives the item its key, so deleting another leaves it.
    text = models.CharField(_("text"), max_length=MAX_ITEM_LENGTH)
    points = models.DecimalField(
        _("points"),
        max_digits=6,
        decimal_places=2,
        validators=[MinValueValidator(-MAX_POINTS), MaxValueValidator(MAX_POINTS)],
    )
    is_deleted = models.BooleanField(default=False)  # Scores keep its id, so that this can be undone.

    objects = RubricItemQuerySet.as_manager()

    class Meta:
        ordering = ["number", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["question", "number"], condition=Q(is_deleted=False), name="one_item_a_number"
            )
        ]

    def __str__(self) -> str:
        return self.text


class ItemChange(models.Model):
    """A change of an item or, without one, of its question's points. It keeps the fields that changed."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="item_changes")
    item = models.ForeignKey(RubricItem, models.CASCADE, null=True, blank=True, related_name="+")
    actor = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    before = models.JSONField(encoder=DjangoJSONEncoder)
    after = models.JSONField(encoder=DjangoJSONEncoder)
    scores = models.PositiveIntegerField()  # Those that used it,
    moved = models.PositiveIntegerField()  # and those of them that got another value.
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]


class Extension(models.Model):
    """More time, or a waived late penalty, for one student or one team."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    member = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="extensions")
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="extensions")
    submit_by = models.DateTimeField(null=True, blank=True)
    review_by = models.DateTimeField(null=True, blank=True)
    waives_penalty = models.BooleanField(_("waive the late penalty"), default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(member__isnull=True) ^ Q(team__isnull=True), name="extension_has_one_holder"
            ),
            models.UniqueConstraint(fields=["assignment", "member"], name="one_extension_a_member"),
            models.UniqueConstraint(fields=["assignment", "team"], name="one_extension_a_team"),
        ]


class Excusal(models.Model):
    """The assignment does not count for this student, for better or worse."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="excusals")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="excusals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "member"], name="excused_once")]


class FixedTeam(models.Model):
    """A student's team for one assignment, whatever becomes of the course's teams. None is working alone."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="fixed_teams")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="fixed_teams")
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member"], name="one_team_an_assignment")
        ]
