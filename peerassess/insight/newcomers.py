"""Students who joined after a deadline, and so have not missed it."""

from collections.abc import Collection
from datetime import datetime

from peerassess.courses.models import Membership


def joined_after(deadline: datetime, students: Collection[Membership]) -> set[int]:
    """Their ids. If that is most of the class, the roster was only entered afterwards, and nobody is new."""
    later = {each.pk for each in students if each.created_at > deadline}
    return later if 2 * len(later) <= len(students) else set()
