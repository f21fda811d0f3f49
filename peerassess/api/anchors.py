"""Where a comment points, as the API takes and gives it."""

from typing import Any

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

    def to_representation(self, instance: Anchor) -> dict[str, Any]:
        return instance.as_json()


class ReceivedCommentSerializer(Shape):
    """It is on a criterion, a prompt or a passage. With none of these, the work no longer has its passage."""

    text = serializers.CharField()
    criterion = IdField(source="criterion_id", allow_null=True)
    prompt = IdField(source="prompt_id", allow_null=True)
    anchor = AnchorSerializer(source="passage.anchor", allow_null=True)
