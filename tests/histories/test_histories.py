"""Random histories of a course, through the pages and the API. HISTORIES=200 tries more of them."""

import os
import random

import pytest
import time_machine
from django.utils import timezone

from tests.histories import grading, reviewing, writing  # noqa: F401  They add their actions.
from tests.histories.actions import ACTIONS, weights
from tests.histories.invariants import ON_PAGES, STORED
from tests.histories.world import History

# In turn: the mode, whether it is a revision, and the number of steps.
KINDS = [("peers", True, 70), ("peers", False, 70), ("feedback", True, 40)]


def check(history):
    for holds in STORED:
        holds(history)
    one = history.random.choice(
        [each for each in history.concerned if not each.is_dropped] or history.students
    )
    for student in history.students if history.has_ended else [one]:
        for holds in ON_PAGES:
            holds(history, student)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "3"))))
def test_nothing_is_lost_whatever_happens(db, seed):
    random.seed(seed)  # For the site's own choices.
    mode, is_revision, steps = KINDS[seed % len(KINDS)]
    with time_machine.travel(timezone.now()) as clock:
        history = History(
            random.Random(seed), clock, in_teams=seed % 5 != 4, mode=mode, is_revision=is_revision
        )
        try:
            for step in range(steps):
                history.begin_step()
                (act,) = history.random.choices(list(ACTIONS), weights(history))
                act = writing.keep_pace(history, step / steps) or act
                history.log.append(act.__name__)
                act(history)
                check(history)
            history.begin_step()
            for student in history.everyone:
                history.call(history.staff, "restore_member", member_id=student.member.pk)
                student.is_dropped = False
            history.has_ended = True
            check(history)
        finally:
            print(*history.log, sep="\n")  # Shown when it fails.
