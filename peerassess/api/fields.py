"""What the serializers are made of. They say what shape data has; what is allowed is for the domain."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from peerassess.assignments.items import MAX_ITEMS
from peerassess.assignments.marks import MAX_COMMENT_LENGTH
from peerassess.assignments.rubrics import MAX_CRITERIA
from peerassess.fields import MAX_SCORE
from peerassess.reviews.moderation import MAX_REASON_LENGTH


@extend_schema_field({"type": "integer", "example": 1})
class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**53, **options)


class PublicIdField(serializers.SlugField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=14, **options)


class ScoreField(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=4, decimal_places=2, min_value=0, max_value=MAX_SCORE, **options)


class ReasonField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_REASON_LENGTH, allow_blank="default" in options, **options)


class MomentField(serializers.DateTimeField):
    """A deadline must never be an hour off because its zone was guessed."""

    default_error_messages = {"naive": _("Give the time with its offset, as in 2030-03-01T23:59:00+01:00.")}

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            self.fail("naive")
        return super().enforce_timezone(value)


@extend_schema_field(OpenApiTypes.URI)
class LinkField(serializers.ReadOnlyField):
    def to_representation(self, value: str) -> str:
        return self.context["request"].build_absolute_uri(value)


class KeptWords(serializers.ListField):
    def __init__(self) -> None:
        super().__init__(
            child=serializers.CharField(max_length=254),
            max_length=100,
            required=False,
            help_text="Parts of your name that are ordinary words here, and are not to be hidden. A whole "
            "name or a signature is hidden even so. Left out, those that you sent before stay.",
        )


class Shape(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        # An unknown field is refused, so that a typing error is not taken for success.
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            raise serializers.ValidationError(
                {name[:100]: [_("There is no such field.")] for name in unknown}
            )
        return super().to_internal_value(data)


class ModelShape(Shape, serializers.ModelSerializer[Any]):
    serializer_field_mapping = serializers.ModelSerializer.serializer_field_mapping | {
        models.DateTimeField: MomentField
    }


class ByQuestion(serializers.ListSerializer[Any]):
    """At most one entry for each question. It arrives as a dict by question id."""

    def validate(self, attrs: list[dict[str, Any]]) -> dict[int, dict[str, Any]]:
        entries = {entry.pop("question_id"): entry for entry in attrs}
        if len(entries) < len(attrs):
            raise serializers.ValidationError(_("A question is listed twice."))
        return entries


class MarkSerializer(Shape):
    """With a rubric, the `levels`, one for each criterion, decide the `value`. Without one, it is given."""

    levels = serializers.ListField(child=IdField(), max_length=MAX_CRITERIA, required=False)
    value = ScoreField(required=False, allow_null=True)
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, required=False)


class StaffMarkSerializer(MarkSerializer):
    """Staff may also tick `items`. Then those decide the `value`, counting from any `levels`."""

    items = serializers.ListField(child=IdField(), max_length=MAX_ITEMS, required=False)


class QuestionMarkSerializer(MarkSerializer):
    question = IdField(source="question_id")

    class Meta:
        list_serializer_class = ByQuestion


class ReasonSerializer(Shape):
    reason = ReasonField(default="")


class AttachmentSerializer(Shape):
    id = PublicIdField(source="public_id")
    name = serializers.CharField(help_text="A reviewer gets a neutral one.")
    kind = serializers.CharField(help_text="The suffix of the cleaned copy.")
