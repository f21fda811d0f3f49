"""What a staff page may cost."""

from typing import NamedTuple

Size = tuple[int, int]
SIZES = ((300, 3), (3000, 3), (300, 40), (3000, 40))
LIMITED, MOST_MINIMAL_PAGES = (3000, 3), 150
# What a page may cost beyond its share, since neither a sort nor a measurement is exactly linear.
TOLERANCE = 1.3


class PageCost(NamedTuple):
    """In minimal pages."""

    cost: float
    is_download: bool


def faults_of(costs: dict[Size, PageCost]) -> list[str]:
    faults = []
    if LIMITED in costs and not costs[LIMITED].is_download and costs[LIMITED].cost > MOST_MINIMAL_PAGES:
        faults.append(f"over {MOST_MINIMAL_PAGES}")
    for small, before in costs.items():
        for large, after in costs.items():
            students, questions = large[0] / small[0], large[1] / small[1]
            if min(students, questions) == 1 and after.cost > TOLERANCE * students * questions * before.cost:
                faults.append(f"grows faster than its {'students' if students > 1 else 'questions'}")
    return sorted(set(faults))
