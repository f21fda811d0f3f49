"""Where a comment points, as the API takes and gives it."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers

from peerassess.api.fields import IdField, PublicIdField, Shape
from peerassess.submissions.anchors import Anchor
from peerassess.submissions.models import MAX_ANSWER_LENGTH


class AnchorSerializer(Shape):
    """A passage of an answer. Each kind has only its own fields."""

    kind = serializers.ChoiceField(["words", "lines", "region", "moment"])
    attachment = PublicIdField(required=False, allow_blank=True, help_text="Empty for the typed answer.")
    file = IdField(required=False, help_text="Of a ZIP, from 1.")
    block = serializers.IntegerField(required=False, help_text="A file's page, cell or picture, from 1.")
    start = serializers.IntegerField(required=False, help_text="Of words: in characters as you see them.")
    end = serializers.IntegerField(required=False)
    quote = serializers.CharField(
        required=False,
        trim_whitespace=False,
        max_length=10 * MAX_ANSWER_LENGTH,
        help_text="The words. It may be sent alone; where they occur twice, the nearest to `start` count.",
    )
    first = IdField(required=False, help_text="Of lines of code.")
    last = IdField(required=False)
    x = serializers.FloatField(required=False, help_text="Of a region: shares of the picture, from 0 to 1.")
    y = serializers.FloatField(required=False)
    width = serializers.FloatField(required=False)
    height = serializers.FloatField(required=False)
    picture = IdField(required=False, help_text="Which picture of a Word document.")
    seconds = serializers.FloatField(required=False, help_text="Of a moment.")


def _of_kind(kind: str, *own_fields: str) -> type[Shape]:
    only_kind, described = serializers.ChoiceField([kind]), AnchorSerializer().get_fields()
    fields = {name: described[name] for name in ("attachment", "file", "block", *own_fields)}
    return type(f"{kind.title()}AnchorSerializer", (Shape,), {"kind": only_kind, **fields})


SHAPE_BY_KIND = {
    "words": _of_kind("words", "start", "end", "quote"),
    "lines": _of_kind("lines", "first", "last"),
    "region": _of_kind("region", "x", "y", "width", "height", "picture"),
    "moment": _of_kind("moment", "seconds"),
}


@extend_schema_field(PolymorphicProxySerializer("Anchor", {**SHAPE_BY_KIND}, resource_type_field_name="kind"))
class ShownAnchorField(serializers.Field[Anchor, Any, Any, Any]):
    """In a response, an anchor has all the fields of its kind and no others."""

    def to_representation(self, value: Anchor) -> dict[str, Any]:
        return {name: getattr(value, name) for name in SHAPE_BY_KIND[value.kind]().get_fields()}


class ReceivedCommentSerializer(Shape):
    """It is on a criterion, a prompt or a passage. With none of these, the work no longer has its passage."""

    text = serializers.CharField()
    criterion = IdField(source="criterion_id", allow_null=True)
    prompt = IdField(source="prompt_id", allow_null=True)
    anchor = ShownAnchorField(source="passage.anchor", allow_null=True)
