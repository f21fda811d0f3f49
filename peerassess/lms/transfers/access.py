from django.shortcuts import get_object_or_404

from peerassess.courses.models import Membership
from peerassess.lms.transfers.models import Transfer


def access_import(member: Membership, import_id: int) -> Transfer:
    return get_object_or_404(member.transfers.exclude(step=Transfer.Step.EXPORT), pk=import_id)


def access_export(member: Membership, export_id: int) -> Transfer:
    return get_object_or_404(member.transfers.filter(step=Transfer.Step.EXPORT), pk=export_id)
