from peerassess.courses.models import Membership
from peerassess.lms.transfers.models import Transfer


def erase_member(member: Membership) -> None:
    member.enrolments.all().delete()
    member.passbacks.all().delete()
    # Any of the course's stored imports and exports may hold them.
    Transfer.objects.filter(requested_by__course=member.course_id).delete()
