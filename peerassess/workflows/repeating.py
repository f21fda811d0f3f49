"""A term's drafts from one assignment, a week apart."""

import re

from django.db import transaction
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.courses.roster import lock_roster
from peerassess.refusals import Conflict, Refused
from peerassess.workflows.copying import copy_assignment, link_copies

MAX_WEEKS = 30
MAX_TITLE_LENGTH = 200
# A number of its own, as in "Week 3" or "Quiz 03: sorting", but not in "CS101", "2.5" or a year.
COUNTER = re.compile(r"(?<![\w.])[0-9]{1,2}(?!\w|\.[0-9])")


def weekly_title(title: str, weeks_later: int) -> str:
    """Its first number counts on. Without one, the original is week 1."""
    if found := COUNTER.search(title):
        number = str(int(found[0]) + weeks_later).zfill(len(found[0]))
        return (title[: found.start()] + number + title[found.end() :])[:MAX_TITLE_LENGTH]
    week = " " + _("(week %d)") % (weeks_later + 1)
    return title[: MAX_TITLE_LENGTH - len(week)] + week


def rounds_with(assignment: Assignment) -> list[Assignment]:
    """The first round and all its revisions, whichever of them is given. They make up one week."""
    while assignment.revises:
        assignment = assignment.revises
    rounds = [assignment]
    for each in rounds:
        rounds += each.revisions.all()
    return rounds


@transaction.atomic
def repeat_weekly(instructor: Membership, original: Assignment, weeks: int) -> list[Assignment]:
    """Drafts for each of the next `weeks`, except those whose title an assignment has already."""
    if not 1 <= weeks <= MAX_WEEKS:
        raise Refused(_("An assignment can be repeated for 1 to %(limit)s weeks.") % {"limit": MAX_WEEKS})
    course = lock_roster(instructor.course)  # The second of two taps finds the first one's drafts.
    titles, rounds = set(course.assignments.values_list("title", flat=True)), rounds_with(original)
    missing = [week for week in range(1, weeks + 1) if weekly_title(rounds[0].title, week) not in titles]
    if not missing:
        raise Conflict(_("Each of those weeks has its assignment already, so none was made."))
    return [draft for week in missing for draft in _copy_week(instructor, rounds, week)]


def _copy_week(instructor: Membership, rounds: list[Assignment], weeks_later: int) -> list[Assignment]:
    first = rounds[0].title

    def title(each: Assignment) -> str:
        """The number in "Essay (revision 2)" counts rounds, not weeks."""
        if not each.title.startswith(first):
            return weekly_title(each.title, weeks_later)
        return (weekly_title(first, weeks_later) + each.title.removeprefix(first))[:MAX_TITLE_LENGTH]

    copies = {
        each: copy_assignment(instructor, each, title=title(each), days=7 * weeks_later) for each in rounds
    }
    link_copies(copies)
    return list(copies.values())
