from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from peerassess.accounts import links
from peerassess.courses import log
from peerassess.courses.models import Section, Team
from peerassess.submissions.handing_in import hand_in
from tests.factories import make_assignment, make_course, make_member, make_review, make_submission
from tests.reviews.pages import url


def add_one_of_everything(instructor, assignment, student):
    course, name = instructor.course, f"Group {Team.objects.count()}"
    groupings = {
        model.__name__.lower(): model.objects.create(course=course, name=name) for model in (Section, Team)
    }
    late, _unclaimed = make_member(course, **groupings), make_member(course, user=None, **groupings)
    make_review(hand_in(late, assignment, {assignment.questions.get().pk: "Late."}).submission, student)
    make_member(course, status="pending")
    log.record(instructor, "added a person", subject_id=late.pk, after="student")
    links.issue(links.Purpose.PASSWORD, late.user, by=instructor.user)
    other = make_member(make_course(), "instructor", user=instructor.user).course
    make_submission(make_assignment(other, "released"), make_member(other, user=student.user))
    make_assignment(other)


def test_lists_take_the_same_queries_at_any_size(course, admin, student, client_of):
    instructor = make_member(course, "instructor", user=admin)
    assignment = make_assignment(course, "reviewing", late_until=timezone.now() + timedelta(days=1))
    applicant = make_member(course, status="pending")
    routes = ["staff-roster", "staff-roster-teams", "staff-roster-requests", "staff-log"]
    addresses = [url(route, course) for route in routes] + [url("staff-roster-match", course, applicant.pk)]
    addresses += [f"{url('staff-progress', assignment)}?show={show}" for show in ("", "late", "owing")]
    addresses += [reverse(route) for route in ("home", "admin-people", "admin-people-links", "admin-courses")]
    addresses.append(reverse("admin-people-person", args=[student.user_id]))
    visits = [(admin, address) for address in addresses] + [(student.user, "/")]

    def queries(user, address):
        client = client_of(user)
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address).status_code == 200
        return len(captured)

    counts = []
    for _size in range(2):
        for _each in range(2):
            add_one_of_everything(instructor, assignment, student)
        counts.append({visit: queries(*visit) for visit in visits})
    assert counts[0] == counts[1]
