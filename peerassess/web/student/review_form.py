"""The rubric as a reviewer fills it in: with the comments that the instructor asks for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django import forms
from django.forms.boundfield import BoundField
from django.utils.translation import gettext as _

from peerassess.assignments.marks import MAX_COMMENT_LENGTH, Mark, peer_mark
from peerassess.assignments.models import Assignment, Criterion, Question
from peerassess.reviews.asked_comments import AskedComments, Topic, topics_of
from peerassess.web.marking import CriterionChoice, MarkForm


@dataclass(frozen=True)
class CommentedCriterion(CriterionChoice):
    comment: BoundField


class ReviewForm(MarkForm):
    """It adds the fields `criterion-<id>-comment` and `prompt-<id>-comment`."""

    def __init__(
        self,
        assignment: Assignment,
        question: Question,
        data: Any = None,
        *,
        written: AskedComments | None = None,
        required: Collection[Topic] = (),
        **mark: Any,
    ) -> None:
        super().__init__(question, data, **mark)
        self.assignment, self.is_unscored = assignment, assignment.is_feedback_only
        if self.is_unscored:
            self.fields.pop("value", None)
            for criterion in question.criteria.all():
                self.fields[f"criterion-{criterion.pk}"].required = False
            self.fields["comment"].label = _("Your feedback")
            self.fields["comment"].widget.attrs["rows"] = 8
        self.topics = {_field_name(topic): topic for topic in topics_of(question, assignment)}
        for name, topic in self.topics.items():
            is_criterion = isinstance(topic, Criterion)
            self.fields[name] = forms.CharField(
                label=_("Your comment on “%(criterion)s”") % {"criterion": topic}
                if is_criterion
                else str(topic),
                required=topic in required,
                initial=(written or {}).get(topic, ""),
                max_length=MAX_COMMENT_LENGTH,
                widget=forms.Textarea({"rows": 2 if is_criterion else 3}),
                error_messages={"required": _("Write a comment here.")},
            )
        if self.topics:
            self.fields["comment"].label = _("Anything else")

    def criteria(self) -> list[CriterionChoice]:
        return [
            CommentedCriterion(each.criterion, each.field, self[name])
            if (name := _field_name(each.criterion)) in self.topics
            else each
            for each in super().criteria()
        ]

    def mark(self) -> Mark:
        chosen = (self.cleaned_data[choice.field.name] for choice in self.criteria())
        return peer_mark(
            self.assignment,
            self.question,
            levels=filter(None, chosen),
            value=self.cleaned_data.get("value"),
            comment=self.cleaned_data["comment"],
        )

    def prompt_comments(self) -> list[BoundField]:
        return [self[name] for name, topic in self.topics.items() if not isinstance(topic, Criterion)]

    def asked_comments(self) -> dict[Topic, str]:
        return {topic: self.cleaned_data[name] for name, topic in self.topics.items()}


def _field_name(topic: Topic) -> str:
    return f"{'criterion' if isinstance(topic, Criterion) else 'prompt'}-{topic.pk}-comment"
