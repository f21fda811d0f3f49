"""A teacher places an assignment in the platform's course (Deep Linking 2.0).

This happens in the platform's frame, where there are no cookies. So nobody is signed in, and the
visit's ticket in the form stands for the launch.
"""

import secrets
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership, Role
from peerassess.lms.lti import claims, keys
from peerassess.lms.lti.client import check_address
from peerassess.lms.lti.columns import line_item_for
from peerassess.lms.lti.enrolments import confirmed
from peerassess.lms.lti.launches import LaunchExpired, VerifiedLaunch
from peerassess.lms.lti.models import GradebookColumn
from peerassess.lms.lti.platforms import our_address
from peerassess.refusals import Refused

LINK = "ltiResourceLink"


def placeable(visit: VerifiedLaunch) -> QuerySet[Assignment]:
    """Until the course is connected, there is only the link to the course itself."""
    connection = visit.connection
    enrolment = confirmed().filter(connection=connection, subject=visit.launch.subject).first()
    member = enrolment and enrolment.member
    if member:
        may_place = member.is_instructor and member.status == Membership.Status.ACTIVE
    else:
        may_place = visit.role == Role.INSTRUCTOR
    if not may_place or visit.role == Role.STUDENT:
        raise Refused(_("Only an instructor can add links to peerassess."))
    if LINK not in _asked(visit).accept_types:
        raise Refused(_("A link cannot be added in this place. Add an assignment or activity instead."))
    if connection is None:
        return Assignment.objects.none()
    refuse_if_archived(connection.course)
    return connection.course.assignments.all()


def place(visit: VerifiedLaunch, assignment: Assignment | None) -> tuple[str, str]:
    """Where the browser must post, and the signed answer. The assignment is one of `placeable`."""
    asked = _asked(visit)
    check_address(asked.deep_link_return_url)
    item: dict[str, Any] = {
        "type": LINK,
        "title": assignment.title if assignment else "peerassess",
        "url": our_address("lti-launch"),
        "window": {"targetName": "_blank"},
    }
    if assignment:
        item["custom"] = {"assignment": assignment.public_id}
    if assignment and assignment.is_in_gradebook:
        item["lineItem"] = line_item_for(assignment)
        # Its grades go back even if nobody ever opens the link.
        GradebookColumn.objects.get_or_create(assignment=assignment, connection=visit.connection)
    answer = {
        "aud": visit.platform.issuer,
        "nonce": secrets.token_hex(),
        claims.CORE + "message_type": "LtiDeepLinkingResponse",
        claims.CORE + "version": claims.VERSION,
        claims.CORE + "deployment_id": visit.launch.deployment_id,
        claims.DEEP_LINKING + "content_items": [item],
    }
    echo = {} if asked.data is None else {claims.DEEP_LINKING + "data": asked.data}
    return asked.deep_link_return_url, keys.sign(visit.platform, answer | echo)


def _asked(visit: VerifiedLaunch) -> claims.DeepLinking:
    if visit.launch.deep_linking is None:
        raise LaunchExpired
    return visit.launch.deep_linking
