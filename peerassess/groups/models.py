from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Question
from peerassess.courses.models import Membership
from peerassess.fields import score_field
from peerassess.runs.models import Run
from peerassess.submissions.models import Answer

MAX_NAME_LENGTH = 80


class Workspace(models.Model):
    """One question's groups and suggestions. Whoever changes them locks this row first."""

    question = models.OneToOneField(Question, models.CASCADE, primary_key=True, related_name="workspace")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")

    # What the stored suggestions were worked out from, as `suggesting.basis_of` puts it.
    basis = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    refresh_asked_at = models.DateTimeField(null=True, blank=True)
    # What the phrases of the edited groups were found from, as `naming.arrangement_of` puts it.
    # It is empty where all groups still have the fragments that earlier versions named them by.
    arrangement = models.CharField(max_length=64, blank=True)


class AnswerGroup(models.Model):
    """Similar answers, as staff have arranged them. An empty group is hidden, but undoing may refill it."""

    class Kind(models.TextChoices):
        SIMILAR = "similar"
        BLANK = "blank", _("Blank answers")
        ASIDE = "aside", _("Set aside")

    question = models.ForeignKey(Question, models.CASCADE, related_name="groups")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.SIMILAR)
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, blank=True)
    phrases = models.JSONField(default=list, blank=True)
    typical = models.ForeignKey(Answer, models.SET_NULL, null=True, blank=True, related_name="+")
    # Staff named it or put answers in it, so a new run takes none away.
    is_kept = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["question", "number"], name="one_group_a_number"),
            models.UniqueConstraint(fields=["question"], condition=Q(kind="aside"), name="one_group_aside"),
        ]

    def __str__(self) -> str:
        if self.name or self.kind != self.Kind.SIMILAR:
            return self.name or self.get_kind_display()
        return next(iter(self.phrases), "") or _("Group %(number)s") % {"number": self.number}


class GroupPlacement(models.Model):
    """An answer's place. All but the group comes from the latest run, if the answer was in it."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="group_placement")
    group = models.ForeignKey(AnswerGroup, models.CASCADE, related_name="placements")
    subgroup = models.PositiveIntegerField(default=0)  # Numbered across the question, so it survives a move.
    turn = models.PositiveIntegerField(null=True, blank=True)  # In which to grade by hand, from 1.
    x = models.FloatField(default=0.5)
    y = models.FloatField(default=0.5)


class StoredSuggestion(models.Model):
    """What the scores by hand say of another answer. It is never a grade."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="suggestion")
    turn = models.PositiveIntegerField()
    value = score_field(null=True, blank=True)
    confidence = models.FloatField(default=0)
    similar = models.JSONField(default=list)  # Ids of the most similar answers scored by hand, in that order.


class Unticked(models.Model):
    """Staff saw this answer ticked and unticked it, so no page ticks it for them again."""

    class Place(models.TextChoices):
        GROUP = "group"
        SUGGESTIONS = "suggestions"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    place = models.CharField(max_length=20, choices=Place)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["answer", "place"], name="unticked_once")]


class WorkspaceStep(models.Model):
    """Something a member of staff did in the workspace, with what it takes to undo it."""

    class Kind(models.TextChoices):
        HAND = "hand", _("score")
        GROUP = "group", _("group score")
        SUGGESTION = "suggestion", _("acceptance")
        MOVE = "move", _("move")
        SPLIT = "split", _("split")
        MERGE = "merge", _("merge")
        RENAME = "rename", _("renaming")

    question = models.ForeignKey(Question, models.CASCADE, related_name="steps")
    actor = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    answers = models.JSONField(default=list)  # Ids of those it changed.
    group = models.ForeignKey(AnswerGroup, models.CASCADE, null=True, blank=True, related_name="steps")
    changes = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    is_undone = models.BooleanField(default=False)  # Then `changes` has what it takes to redo it.


class GroupVisit(models.Model):
    """Where a member of staff was last seen, so that colleagues can take another group."""

    member = models.OneToOneField(Membership, models.CASCADE, primary_key=True, related_name="+")
    group = models.ForeignKey(AnswerGroup, models.CASCADE, related_name="visits")
    seen_at = models.DateTimeField(default=timezone.now)
