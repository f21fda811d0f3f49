from django.core.files.storage import default_storage
from django.http import FileResponse

from peerassess.api.gates import in_assignment
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.assignments.models import Assignment
from peerassess.courses.access import MEMBERS
from peerassess.courses.models import Membership
from peerassess.reviews.attachments import access_attachment


@operation(in_assignment(MEMBERS), sends_file=True)
def download_attachment(member: Membership, assignment: Assignment, attachment_id: str) -> FileResponse:
    """The copy that was cleaned of what tells who made it: for its authors, its reviewers and staff."""
    attachment = access_attachment(member, assignment, attachment_id)
    file = default_storage.open(attachment.copy_path)
    return FileResponse(file, as_attachment=True, filename=f"attachment.{attachment.kind}")


@operation(in_assignment(MEMBERS), sends_file=True)
def download_original(member: Membership, assignment: Assignment, attachment_id: str) -> FileResponse:
    """The file as it was uploaded: for its authors and staff."""
    attachment = access_attachment(member, assignment, attachment_id, original=True)
    file = default_storage.open(attachment.original_path)
    return FileResponse(
        file, as_attachment=True, filename=attachment.name, content_type="application/octet-stream"
    )


urlpatterns = [
    route(f"{ASSIGNMENT}attachments/<slug:attachment_id>/", get=download_attachment),
    route(f"{ASSIGNMENT}attachments/<slug:attachment_id>/original/", get=download_original),
]
