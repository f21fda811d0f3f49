from collections import defaultdict
from itertools import count
from math import ceil
from random import shuffle

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.courses import log
from peerassess.courses.models import Course, Membership, Team
from peerassess.courses.roster import RosterEntry, lock_roster
from peerassess.refusals import Conflict, Refused, refuse_if_invalid

MAX_TEAM_SIZE = 50


def draw_teams(course: Course, size: int) -> list[RosterEntry]:
    """Entries that put those without a team at random into new ones, within sections and of even size.

    No team is larger than `size`, unless someone would otherwise be alone.
    """
    if not 2 <= size <= MAX_TEAM_SIZE:
        raise Refused(_("A team has from 2 to %d students.") % MAX_TEAM_SIZE)
    by_section = defaultdict(list)
    for pk, section_id in course.members.students().filter(team=None).values_list("pk", "section_id"):
        by_section[section_id].append(pk)
    taken = {name.casefold() for name in course.teams.values_list("name", flat=True)}
    free_names = (name for number in count(1) if (name := _("Team %d") % number).casefold() not in taken)
    entries = []
    for students in by_section.values():
        shuffle(students)
        teams = max(1, min(ceil(len(students) / size), len(students) // 2))
        names = [next(free_names) for _team in range(teams)]
        entries += [RosterEntry(member_id=pk, team=names[place % teams]) for place, pk in enumerate(students)]
    return entries


@transaction.atomic
def rename_team(instructor: Membership, team: Team, name: str) -> None:
    """It stays the same team, with its drafts, hand-ins and extensions."""
    lock_roster(instructor.course)
    team.refresh_from_db()
    before, name = team.name, " ".join(name.split())
    if name == before:
        return
    if "\0" in name:
        raise Refused(
            _("A name or number contains an invisible character (NUL) that cannot be stored. Type it again.")
        )
    for other in instructor.course.teams.exclude(pk=team.pk):
        if other.name.casefold() == name.casefold():
            if other.members.students().exists():
                raise Conflict(_("There is already a team called “%s”.") % other)
            # A team that everyone has left is on no list, so it must not hold on to its name.
            other.name = f"{other.name[:180]} ({other.pk})"
            other.save(update_fields=["name"])
    team.name = name
    refuse_if_invalid(team)
    team.save(update_fields=["name"])
    log.record(instructor, gettext_noop("renamed a team"), before=before, after=name)
