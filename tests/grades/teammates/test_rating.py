"""Students rate their team: when they may, what they are told, and what they never learn."""

import json
import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import transaction
from django.utils import timezone

from peerassess.grades.models import TeammateRating
from peerassess.grades.releasing.preview import holding_back, preview_release
from peerassess.grades.releasing.releases import release_grades
from peerassess.grades.teammates.decisions import change_factor
from peerassess.refusals import TooLate
from peerassess.workflows.reminders import queue_reminders
from peerassess.workflows.timing import change_assignment, extend_by_days
from tests.api.clients import Caller, error_of
from tests.factories import make_member
from tests.forms import form_data
from tests.grades.classes import give_score
from tests.grades.teammates.project import Project, own_data
from tests.pages import text_of
from tests.reviews.pages import url
from tests.submissions.pages import after

WARNING = "In a small team, the factor can give a rating away."


def filled(client, project, *values, note=""):
    form = form_data(client.get(url("teammates", project.assignment)), "note")
    return (
        form
        | {f"member-{each.pk}": value for each, value in zip(project.members, values, strict=False)}
        | {"note": note}
    )


def send(client, project, form):
    return text_of(client.post(url("teammates", project.assignment), form, follow=True))


def listed(members, *values):
    return [{"member": each.pk, "value": value} for each, value in zip(members, values, strict=True)]


def test_a_student_is_warned_rates_and_changes_their_mind(project, client_of):
    ada = client_of(project.ada)
    assert "Rate your team" in text_of(ada.get("/", follow=True))
    assert WARNING in text_of(ada.get(url("teammates", project.assignment)))

    assert "You have rated your team" in send(ada, project, filled(ada, project, 3, 3, 0, note="Cem left."))
    assert project.factors() == [1.2, 1.2, 0.8]
    assert "Rate your team" not in text_of(ada.get("/", follow=True))
    again = form_data(ada.get(url("teammates", project.assignment)), "note")
    assert (again[f"member-{project.cem.pk}"], again["note"]) == ("0", "Cem left.")

    send(ada, project, again | {f"member-{project.cem.pk}": 3})
    assert project.factors() == [1, 1, 1]


def test_a_missing_rating_is_pointed_out_and_the_note_is_kept(project, client_of):
    ada = client_of(project.ada)
    page = send(ada, project, filled(ada, project, 3, 3, note="A long story."))
    assert "Choose how much they contributed." in page
    assert "A long story." in page
    assert not TeammateRating.objects.exists()


def test_a_stale_tab_undoes_no_newer_rating(project, client_of):
    project.rate(project.ada, 3, 3, 3)
    ada = client_of(project.ada)
    stale = filled(ada, project, note="Only a note.")
    project.rate(project.ada, 3, 3, 1)
    send(ada, project, stale)
    assert project.team.ratings[project.ada.pk][project.cem.pk] == 1
    assert project.ada.team_assessments.get().note == "Only a note."


def test_the_api_keeps_a_note_that_is_left_out(project):
    api = Caller(project.ben)
    api.do("rate_teammates", {"ratings": listed(project.members, 3, 3, 3), "note": "Fine."}, **project.ids)
    own = api.do("rate_teammates", {"ratings": listed(project.members, 4, 3, 0)}, **project.ids)
    assert [(each["name"], each["is_self"], each["value"]) for each in own["ratings"]] == [
        ("Ben Adler", True, 3),
        ("Ada Lovel", False, 4),
        ("Cem Yildiz", False, 0),
    ]
    assert own["note"] == "Fine."


def test_the_api_refuses_what_is_not_one_rating_for_each_member(project):
    api, (ada, ben, cem), outsider = Caller(project.ada), project.members, make_member(project.course)
    for ratings, status in [
        *((listed([ada, ben, cem], 3, 3, odd), 400) for odd in (6, -1, 2.5, None, True, "NaN")),
        (listed([ada, ben, cem, cem], 3, 3, 3, 1), 400),
        (listed([ada, ben], 3, 3), 409),
        (listed([ada, ben, cem, outsider], 3, 3, 3, 3), 409),
        ([], 409),
    ]:
        assert error_of(api.send("rate_teammates", {"ratings": ratings}, **project.ids))[0] == status
    body = {"ratings": listed([ada, ben, cem], 3, 3, 3)}
    assert Caller(outsider).send("rate_teammates", body, **project.ids).status_code >= 400
    assert not TeammateRating.objects.exists()


def test_nobody_rates_alone_or_before_handing_in(instructor, client_of):
    alone = Project(instructor, names=["Ada Lovel"])
    waiting = make_member(alone.course, name="Zoe Late")
    for student, said in [(alone.ada, "You have nobody to rate"), (waiting, "once it has handed in")]:
        assert said in text_of(client_of(student).get(url("teammates", alone.assignment)))
        assert Caller(student).send("get_teammate_ratings", **alone.ids).status_code == 404
    assert (alone.grades(), alone.factors()) == ([8, None], [None, None])


def test_a_note_that_comes_too_late_is_given_back(project, client_of):
    ada = client_of(project.ada)
    form = filled(ada, project, 3, 3, 1, note="A long story.")
    with after(project.work.final_at, days=3, hours=2):
        page = send(ada, project, form)
    assert "The time to rate your teammates has ended." in page
    assert "A long story." in page
    assert project.factors() == [1, 1, 1]


def test_a_team_with_an_extension_has_as_long_to_rate(instructor):
    project = Project(instructor, score=None)
    others, _work = project.add_team("Blue", ["Dee", "Eli"])
    extend_by_days(instructor, project.assignment, project.ben, hand_in_days=4)
    with after(project.assignment.submit_by, days=6):
        project.rate(project.ada, 3, 3, 3)
        with pytest.raises(TooLate):
            project.rate(others[0], 3, 3)
    with after(project.assignment.submit_by, days=8), pytest.raises(TooLate):
        project.rate(project.ada, 3, 3, 3)


def test_more_days_open_the_rating_again(project):
    with after(project.work.final_at, days=4):
        project.assignment = change_assignment(project.instructor, project.assignment, teammate_days=5)
        project.rate(project.ada, 3, 3, 2)
    assert project.factors() == [1.13, 1.13, 0.8]


def test_a_release_to_one_member_ends_the_rating_of_that_team_alone(project):
    others, _work = project.add_team("Blue", ["Dee", "Eli"])
    project.release(project.ada)
    with pytest.raises(TooLate):
        project.rate(project.ben, 3, 3, 3)
    project.rate(others[0], 3, 3)


def test_a_team_without_a_grade_goes_on_rating_and_sees_no_factor(instructor, client_of):
    project = Project(instructor, score=None)
    project.rate(project.ada, 3, 3, 2)
    project.release()

    assert Caller(project.ben).do("get_result", **project.ids)["grade"]["teammate_factor"] is None
    assert '"1.13"' not in json.dumps(own_data(project.ben))
    project.rate_cem_a_little_less()
    give_score(instructor, project.work.answers.get(), 8)
    project.release()
    assert project.released() == [8.64, 8.64, 6.64]


@pytest.mark.parametrize("is_released", [False, True])
def test_nothing_that_a_student_gets_depends_on_what_teammates_said(project, client_of, deliver, is_released):
    """The instructor has set every factor, so ratings and notes could show only by leaking."""
    cem, api, assignment = client_of(project.cem), Caller(project.cem), project.assignment
    project.cem.email = "cem@example.edu"
    project.cem.save()
    project.rate(project.cem, 3, 3, 3)

    def all_that_cem_gets(ratings, note):
        with transaction.atomic():
            for rater in (project.ada, project.ben) if ratings else ():
                project.rate(rater, *ratings, note=note)
            for each in project.members:
                change_factor(project.instructor, assignment, each, Decimal(1), note)
            if is_released:
                project.release()
            queue_reminders()
            routes = [url(route, assignment) for route in ("teammates", "work", "result")]
            pages = [cem.get(each, follow=True).text for each in ["/", *routes]]
            calls = [api.send(each, **project.ids).text for each in ("get_teammate_ratings", "get_result")]
            letters = [each.body for each in deliver() if each.to == [project.cem.email]]
            everything = "\n".join([*pages, *calls, *letters, json.dumps(own_data(project.cem))])
            transaction.set_rollback(True)
        assignment.refresh_from_db()
        # Tokens and times differ from one request to the next.
        return re.sub(r'value="[\w-]{16,}"|"X-CSRFToken": "\w+"|\d\d:\d\d[\d:.]*', "", everything)

    silent = all_that_cem_gets(None, "One reason.")
    assert all_that_cem_gets((5, 4, 0), "Cem never came.") == silent
    assert ("teammate factor is 1.00" in silent) == is_released


def test_students_cannot_reach_what_staff_see(project, client_of):
    project.rate_cem_a_little_less()
    cem = client_of(project.cem)
    assert cem.get(url("staff-grades-teammates", project.assignment)).status_code == 404
    assert Caller(project.cem).send("list_rated_teams", **project.ids).status_code == 404


def test_a_copy_holds_the_ratings_that_one_gave(project):
    project.rate(project.ada, 4, 3, 1, note="Cem was away.")
    [given] = own_data(project.ada)[0]["assignments"][0]["teammate_ratings_given"]
    assert (given["note"], given["of_self"], given["of_teammates"]) == ("Cem was away.", [4], [1, 3])


@pytest.mark.both_databases
def test_a_team_that_was_held_back_is_still_reminded(project, deliver):
    assignment = project.assignment
    blue, _work = project.add_team("Blue", ["Dee", "Eli"])
    for each in blue:
        project.rate(each, 3, 3)
    project.rate(project.ada, 3, 3, 3)
    seen = holding_back(assignment, preview_release(assignment)).fingerprint
    release_grades(project.instructor, assignment, seen, holds_back=True)
    assignment.refresh_from_db()
    assert assignment.released_at
    assert project.released() == [8, 8]
    deliver()
    for each in [*project.members, *blue]:
        each.email = f"{each.name[:3].lower()}@example.edu"
        each.save()
    with after(timezone.now() + timedelta(days=1, hours=12)):
        queue_reminders()
        letters = [each for each in deliver() if "rate your team" in each.subject]
    assert sorted(each.to[0] for each in letters) == ["ben@example.edu", "cem@example.edu"]


def test_only_those_who_have_not_rated_are_reminded(project, deliver):
    for each in project.members:
        each.email = f"{each.name[:3].lower()}@example.edu"
        each.save()
    project.rate(project.ada, 3, 3, 3)
    with after(timezone.now() + timedelta(days=1, hours=12)):
        queue_reminders()
        queue_reminders()
        letters = deliver()
    assert sorted(each.to[0] for each in letters) == ["ben@example.edu", "cem@example.edu"]
    assert url("teammates", project.assignment) in letters[0].body
