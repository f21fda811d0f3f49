from collections.abc import Iterable, Mapping
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from peerassess.api.fields import AttachmentSerializer, ByQuestion, IdField, KeptWords, PublicIdField, Shape
from peerassess.api.operations import MINE, operation, route
from peerassess.api.v1.assignments import DeadlinesSerializer
from peerassess.assignments.access import access_question
from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Barrier
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.markup import display_cautions
from peerassess.refusals import Refused
from peerassess.reviews.allocation import ahead_of_class
from peerassess.reviews.allocation.quota import progress_for
from peerassess.reviews.barriers import moment_of_hand_in
from peerassess.reviews.practice import must_practise
from peerassess.rules import in_assignment
from peerassess.submissions import attachments, drafts, handing_in
from peerassess.submissions.access import access_version, own_submission
from peerassess.submissions.display import answers_for_author
from peerassess.submissions.earlier_work import change_note_of
from peerassess.submissions.file_messages import cautions_about
from peerassess.submissions.models import CHANGE_NOTE, MAX_ANSWER_LENGTH, Attachment, Draft, Version


class StandingSerializer(Shape):
    phase = serializers.ChoiceField(Phase.choices)
    deadlines = DeadlinesSerializer()
    can_hand_in = serializers.BooleanField()
    has_handed_in = serializers.BooleanField()
    can_make_final = serializers.BooleanField(help_text="See `make_final`.")
    review_barrier = serializers.ChoiceField(
        Barrier.choices, allow_null=True, help_text="Why you cannot review now."
    )
    must_practise = serializers.BooleanField()
    reviews_required = serializers.IntegerField(source="progress.required")
    reviews_done = serializers.IntegerField(source="progress.done")


class OwnAnswerSerializer(Shape):
    question = IdField(source="question_id")
    text = serializers.CharField(
        max_length=MAX_ANSWER_LENGTH, allow_blank=True, trim_whitespace=False, help_text="Markdown."
    )
    attachments = AttachmentSerializer(many=True, read_only=True)
    cautions = serializers.SerializerMethodField(
        help_text="What readers will not see as it was meant. Tell the author before handing in."
    )

    class Meta:
        list_serializer_class = ByQuestion

    def get_cautions(self, answer: dict[str, Any]) -> list[str]:
        return display_cautions(answer["text"])


class ChangeNoteField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(
            max_length=MAX_ANSWER_LENGTH,
            allow_blank=True,
            trim_whitespace=False,
            required=False,
            help_text="What you changed, and why. Empty outside a revision. Left out, the draft's stays.",
        )


class DraftSerializer(Shape):
    revision = serializers.IntegerField(
        min_value=0, max_value=10**9, help_text="Send the one that you read, so that no newer text is lost."
    )
    answers = OwnAnswerSerializer(many=True)
    change_note = ChangeNoteField()


class HandInSerializer(Shape):
    answers = OwnAnswerSerializer(many=True)
    change_note = ChangeNoteField()
    revision = serializers.IntegerField(
        min_value=0, max_value=10**9, default=None, help_text="With it, a newer draft is not overwritten."
    )
    kept_words = KeptWords()
    despite_warnings = serializers.BooleanField(
        default=False, help_text="Hand in although an answer is missing, is over its word limit or names you."
    )


class ReceiptSerializer(Shape):
    id = PublicIdField(source="public_id")
    handed_in_at = serializers.DateTimeField()
    handed_in_by = serializers.CharField(allow_null=True, help_text="An author, or whoever accepted a draft.")
    authors = serializers.ListField(
        source="authors.all", child=serializers.CharField(), help_text="Their names."
    )


class ReceiptWithAnswersSerializer(ReceiptSerializer):
    answers = serializers.SerializerMethodField()
    change_note = serializers.CharField(help_text="Empty unless it is a revision.")

    @extend_schema_field(OwnAnswerSerializer(many=True))
    def get_answers(self, version: Version) -> Any:
        answers = _answers(version.submission.assignment, version.texts, version.attachments.defer("text"))
        return OwnAnswerSerializer(answers, many=True).data


class OwnSubmissionSerializer(Shape):
    final_at = serializers.DateTimeField(help_text="It can be replaced until then.")
    answers = OwnAnswerSerializer(many=True)
    change_note = ChangeNoteField()
    receipts = ReceiptSerializer(many=True)


class AttachedFileSerializer(AttachmentSerializer):
    names_hidden = serializers.IntegerField(help_text="In how many places it names you or your team.")
    cautions = serializers.SerializerMethodField(
        help_text="What could not be hidden or will not be shown. Tell the author before handing in."
    )

    def get_cautions(self, attachment: Attachment) -> list[str]:
        return cautions_about(attachment, attachment.question.assignment)


class UploadSerializer(Shape):
    question = IdField()
    file = serializers.FileField()


@operation(in_assignment(STUDENTS), gives=StandingSerializer)
def get_standing(student: Membership, assignment: Assignment) -> dict[str, Any]:
    """What you can do now, and by when."""
    work_status = drafts.work_status_of(student, assignment)
    return {
        "phase": work_status.timeline.phase,
        "deadlines": work_status.deadlines,
        "can_hand_in": work_status.is_open and not assignment.course.archived_at,
        "has_handed_in": work_status.own is not None,
        "can_make_final": work_status.timeline.can_make_final and not assignment.course.archived_at,
        "review_barrier": work_status.timeline.review_barrier,
        "must_practise": must_practise(student, assignment),
        "progress": progress_for(assignment, student),
    }


@operation(in_assignment(STUDENTS), gives=DraftSerializer)
def get_draft(student: Membership, assignment: Assignment) -> dict[str, Any]:
    """That of a revision starts with the text and files of the work that it revises."""
    draft, work_status = drafts.draft_of(student, assignment), drafts.work_status_of(student, assignment)
    is_shown = draft or work_status.is_open
    texts, files = drafts.contents_to_edit(student, draft, work_status) if is_shown else ({}, [])
    answers = _answers(assignment, {str(pk): text for pk, text in texts.items()}, files)
    note = texts.get(CHANGE_NOTE, "")
    return {"revision": draft.revision if draft else 0, "answers": answers, "change_note": note}


@operation(in_assignment(STUDENTS), takes=DraftSerializer, gives=DraftSerializer)
def save_draft(student: Membership, assignment: Assignment, data: dict[str, Any]) -> dict[str, Any]:
    """Send all the answers. What you have changed since that revision is merged with what others have.

    It is a `conflict` only if both changed the same passage. Text that is too late is refused, but kept.
    """
    drafts.save_draft(student, assignment, _texts(student, assignment, data), data["revision"])
    return get_draft.function(student, assignment)


@operation(in_assignment(STUDENTS), takes=UploadSerializer, gives=AttachedFileSerializer, status=201)
def attach_file(student: Membership, assignment: Assignment, data: dict[str, Any]) -> Attachment:
    """It goes in with the next hand-in. `download_attachment` shows what reviewers will get."""
    question = access_question(assignment, data["question"])
    return attachments.attach(student, assignment, question, data["file"])


@operation(in_assignment(STUDENTS))
def detach_file(student: Membership, assignment: Assignment, attachment_id: str) -> None:
    if not attachments.detach(student, assignment, attachment_id):
        raise Http404


@operation(in_assignment(STUDENTS), gives=OwnSubmissionSerializer)
def get_own_submission(student: Membership, assignment: Assignment) -> dict[str, Any]:
    """Not found until you have handed in."""
    if not (submission := own_submission(student, assignment)):
        raise Http404
    answers = answers_for_author(submission)
    return {
        "change_note": change_note_of(submission) if assignment.revises_id else "",
        "final_at": submission.final_at,
        "answers": [vars(answers[pk]) | {"question_id": pk} for pk in sorted(answers)],
        "receipts": submission.versions.defer("texts")
        .select_related("handed_in_by")
        .prefetch_related("authors"),
    }


@operation(in_assignment(STUDENTS), takes=HandInSerializer, gives=ReceiptSerializer, status=201)
def hand_in(student: Membership, assignment: Assignment, data: dict[str, Any]) -> Version:
    """These answers and the draft's attachments. Until the deadline, handing in again replaces them."""
    warn, texts = not data["despite_warnings"], _texts(student, assignment, data)
    with moment_of_hand_in(student, assignment):
        return handing_in.hand_in(
            student, assignment, texts, data["revision"], kept_words=data.get("kept_words"), warn=warn
        )


@operation(in_assignment(STUDENTS), gives=OwnSubmissionSerializer)
def make_final(student: Membership, assignment: Assignment) -> dict[str, Any]:
    """In a round without grades: give up changing what you handed in, and begin reviewing at once."""
    ahead_of_class.make_final(student, assignment)
    return get_own_submission.function(student, assignment)


@operation(in_assignment(STUDENTS), gives=ReceiptWithAnswersSerializer)
def get_receipt(student: Membership, assignment: Assignment, version_id: str) -> Version:
    """A hand-in as it was. It stays open to its authors, whatever becomes of their team."""
    return access_version(student, assignment, version_id)


def _answers(
    assignment: Assignment, texts: Mapping[str, str], files: Iterable[Attachment]
) -> list[dict[str, Any]]:
    return [
        {
            "question_id": pk,
            "text": texts.get(str(pk), ""),
            "attachments": [file for file in files if file.question_id == pk],
        }
        for pk in assignment.questions.values_list("pk", flat=True)
    ]


def _texts(student: Membership, assignment: Assignment, data: dict[str, Any]) -> dict[int, str]:
    texts = {pk: answer["text"] for pk, answer in data["answers"].items()}
    if assignment.revises_id:
        saved = (drafts.draft_of(student, assignment) or Draft()).change_note
        return texts | {CHANGE_NOTE: data.get("change_note", saved)}
    if data.get("change_note"):
        raise Refused(_("This assignment revises no other, so it takes no note on what was changed."))
    return texts


urlpatterns = [
    route(f"{MINE}standing/", get=get_standing),
    route(f"{MINE}draft/", get=get_draft, put=save_draft),
    route(f"{MINE}attachments/", post=attach_file),
    route(f"{MINE}attachments/<slug:attachment_id>/", delete=detach_file),
    route(f"{MINE}submission/", get=get_own_submission, post=hand_in),
    route(f"{MINE}submission/final/", post=make_final),
    route(f"{MINE}receipts/<slug:version_id>/", get=get_receipt),
]
