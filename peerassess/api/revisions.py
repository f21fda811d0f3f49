"""What whoever grades a revision gets beside it, as the reviewer's and the staff's operations give it."""

from rest_framework import serializers

from peerassess.api.fields import AttachmentSerializer, IdField, Shape
from peerassess.text_changes import StretchKind


class TextStretchSerializer(Shape):
    edit = serializers.ChoiceField([each.value for each in StretchKind])
    text = serializers.CharField(help_text="Empty where a long stretch that was kept is skipped.")


class EarlierCommentSerializer(Shape):
    writer = serializers.CharField(help_text="Such as “Reviewer 2”.")
    about = serializers.CharField(help_text="The criterion, the prompt, or where in a file it stands.")
    quote = serializers.CharField(help_text="The words that it is on.")
    text = serializers.CharField()


class RevisedAnswerSerializer(Shape):
    question = IdField(source="question_id", help_text="The revision's.")
    earlier_text = serializers.CharField(source="earlier.text")
    earlier_attachments = AttachmentSerializer(source="earlier.attachments", many=True)
    changes = TextStretchSerializer(source="changes.stretches", many=True, help_text="With the files' text.")
    are_changes_partial = serializers.BooleanField(
        source="changes.is_partial", help_text="The texts were too long to compare in full."
    )
    earlier_comments = EarlierCommentSerializer(source="comments", many=True)


class RevisionViewSerializer(Shape):
    change_note = serializers.CharField(help_text="What its authors say that they changed.")
    answers = RevisedAnswerSerializer(many=True, help_text="Those that have an earlier version.")
