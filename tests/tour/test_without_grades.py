"""No page of a round without grades stumbles over its missing scores, whether or not a tab leads there."""

from datetime import timedelta

import time_machine

from peerassess.assignments.models import Assignment
from peerassess.reviews.models import Score
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from tests.tour.routes import candidates, owner_of, page_routes


def test_every_page_opens_or_says_why_not(full, client_of):
    assignment = full.reviewing
    Assignment.objects.filter(pk=assignment.pk).update(mode="feedback", gives_credit=True)
    Score.objects.filter(review__assignment=assignment).update(value=None)
    execute(start_run(Assignment.objects.get(pk=assignment.pk), "clustering"))
    opened = set()
    with time_machine.travel(assignment.review_by + timedelta(minutes=1)):
        for route in (each for each in page_routes() if "assignment_id" in each.parameters):
            client = client_of(owner_of(route, full))
            for values in candidates(route, full):
                if values["assignment_id"] == assignment.public_id:
                    response = client.get(route.url(values))
                    assert response.status_code < 500, route.name
                    if response.status_code == 200:
                        opened.add(route.name)
    assert opened >= {"result", "reviews-write", "staff-grades", "staff-grades-release", "staff-answer"}
