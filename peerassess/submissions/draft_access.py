"""Which draft a student may read. A team outlives its assignments, and may get other members."""

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.submissions.drafts import draft_of, standing_of
from peerassess.submissions.models import Draft


def readable_draft(member: Membership, assignment: Assignment) -> Draft | None:
    """Not that of a team which they joined too late: it may tell them whose work they are reviewing."""
    draft = draft_of(member, assignment)
    if draft and draft.team_id:
        standing = standing_of(member, assignment)
        if not standing.is_open and standing.own != standing.target:
            return None
    return draft
