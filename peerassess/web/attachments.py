"""The only way to an uploaded file."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.urls import path
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from peerassess.assignments.models import Assignment
from peerassess.courses.access import MEMBERS
from peerassess.courses.models import Membership
from peerassess.reviews.attachments import access_attachment
from peerassess.web.rules import Request, assignment_page


@assignment_page(MEMBERS)
@require_safe
def cleaned_copy(
    request: Request, member: Membership, assignment: Assignment, attachment_id: str
) -> FileResponse:
    attachment = access_attachment(member, assignment, attachment_id)
    return _served(attachment.copy_path, f"attachment.{attachment.kind}")


@assignment_page(MEMBERS)
@require_safe
def picture(
    request: Request, member: Membership, assignment: Assignment, attachment_id: str, number: int
) -> FileResponse:
    attachment = access_attachment(member, assignment, attachment_id)
    if not 1 <= number <= attachment.pictures:
        raise Http404
    return _served(attachment.picture_path(number), f"{number}.jpg", download=False)


@assignment_page(MEMBERS)
@require_safe
def original(
    request: Request, member: Membership, assignment: Assignment, attachment_id: str
) -> FileResponse:
    attachment = access_attachment(member, assignment, attachment_id, original=True)
    response = _served(attachment.original_path, attachment.name)
    response["Content-Type"] = "application/octet-stream"
    return response


def _served(stored_at: str, name: str, download: bool = True) -> FileResponse:
    response = FileResponse(default_storage.open(stored_at), as_attachment=download, filename=name)
    patch_cache_control(response, private=True, no_cache=True)
    return response


ATTACHMENT = "assignments/<slug:assignment_id>/attachments/<slug:attachment_id>/"

urlpatterns = [
    path(ATTACHMENT, cleaned_copy, name="attachment"),
    path(f"{ATTACHMENT}pictures/<int:number>/", picture, name="attachment-picture"),
    path(f"{ATTACHMENT}original/", original, name="attachment-original"),
]
