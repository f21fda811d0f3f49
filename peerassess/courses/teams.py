from collections import defaultdict
from itertools import count
from math import ceil
from random import shuffle

from django.utils.translation import gettext as _

from peerassess.courses.models import Course
from peerassess.courses.roster import Entry
from peerassess.refusals import Refused

MAX_TEAM_SIZE = 50


def draw_teams(course: Course, size: int) -> list[Entry]:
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
        entries += [Entry(member_id=pk, team=names[place % teams]) for place, pk in enumerate(students)]
    return entries
