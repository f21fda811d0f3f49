"""Instructors read, change and approve factors, and what those then do to grades."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from peerassess.assignments.marks import plain_mark
from peerassess.courses.models import Event
from peerassess.grades.appeals import raise_appeal, rescore_on_appeal
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from peerassess.grades.releasing.preview import holding_back, preview_release
from peerassess.grades.releasing.releases import release_grades
from peerassess.grades.teammates.decisions import change_factor
from peerassess.lms.transfers.grade_tables import GradeTable
from peerassess.refusals import Conflict, Refused
from peerassess.workflows.copying import copy_assignment
from peerassess.workflows.timing import change_assignment
from tests.api.clients import Caller, error_of
from tests.forms import form_data
from tests.grades.teammates.project import Project
from tests.pages import rows_of, text_of
from tests.reviews.pages import url
from tests.submissions.pages import after


def held_back(project):
    held = holding_back(project.assignment, preview_release(project.assignment)).held_back
    return {matter for matters in held.values() for matter in matters}


def test_each_gets_the_teams_grade_times_their_factor(project, client_of):
    project.rate_cem_a_little_less()
    assert (project.factors(), project.grades()) == ([1.08, 1.08, 0.83], [8.64, 8.64, 6.64])
    project.release()
    page = text_of(client_of(project.cem).get(url("result", project.assignment)))
    assert "times a teammate factor of 0.83, makes 6.64." in page
    assert "1.08" not in page
    grade = Caller(project.cem).do("get_result", **project.ids)["grade"]
    assert [float(grade[name]) for name in ("team_grade", "teammate_factor")] == [8, 0.83]


def test_no_grade_goes_above_ten(instructor):
    project = Project(instructor, score=9.5)
    project.rate_cem_a_little_less()
    assert project.grades() == [10, 10, 7.89]


def test_the_late_penalty_comes_before_the_factor(instructor):
    project = Project(instructor, late_penalty=25, late_until=timezone.now() + timedelta(days=1))
    project.assignment.submissions.update(handed_in_at=project.assignment.submit_by + timedelta(hours=5))
    project.rate_cem_a_little_less()
    assert project.grades() == [6.48, 6.48, 4.98]


def test_an_override_as_authors_is_the_teams_and_a_final_one_is_final(project):
    project.rate_cem_a_little_less()
    for component, value in [(GradeComponent.AUTHOR, 5), (GradeComponent.FINAL, 7)]:
        override_grade(project.instructor, project.assignment, project.cem, component, Decimal(value), "Why.")
    assert project.grades() == [5.4, 5.4, 7]
    logged = Event.objects.filter(action="overrode the grade as author")
    assert {(float(each.before), float(each.after)) for each in logged} == {(8, 5)}


def test_an_appeal_keeps_the_factors_that_were_released(instructor):
    project = Project(instructor, appeal_days=7)
    project.rate_cem_a_little_less()
    project.release()
    change_factor(instructor, project.assignment, project.ben, Decimal("0.5"), "Not released yet.")
    appeal = raise_appeal(project.ada, project.assignment, project.assignment.questions.get().pk, "Too low.")
    rescore_on_appeal(instructor, appeal, plain_mark(9), "Agreed.")
    assert project.released() == [9.72, 9.72, 7.47]


def test_only_teammates_who_have_a_result_are_told_to_read_an_appeals_decision(instructor, deliver):
    project = Project(instructor, appeal_days=7)
    for number, each in enumerate(project.members):
        instructor.course.members.filter(pk=each.pk).update(email=f"member{number}@example.edu")
    project.release(project.ada)
    project.release(project.ben)
    appeal = raise_appeal(project.ada, project.assignment, project.assignment.questions.get().pk, "Too low.")
    rescore_on_appeal(instructor, appeal, plain_mark(9), "Agreed.")
    told = {letter.to[0] for letter in deliver() if "appeal" in letter.subject}
    assert told == {"member0@example.edu", "member1@example.edu"}


def test_staff_see_ratings_flags_and_notes(project, assistant, client_of):
    project.add_team("Blue", ["Dee", "Eli"])
    project.rate(project.ada, 3, 3, 0, note="Cem <b>never</b> came.")
    project.rate(project.cem, 3, 3, 5)
    page = client_of(assistant).get(url("staff-grades-teammates", project.assignment), {"show": "flagged"})
    assert rows_of(page) == [
        ["Ada Lovel", "1.16", "3", "–", "3"],
        ["Ben Adler Has not rated", "1.16", "3", "–", "3"],
        ["Cem Yildiz Possible free rider Inflated self-rating", "0.80", "0", "–", "5"],
    ]
    assert "Conflicting ratings" in text_of(page)
    assert "Cem <b>never</b> came." in text_of(page)
    assert "Approve" not in text_of(page)
    _blue, red = Caller(assistant).do("list_rated_teams", **project.ids)
    assert [each["flags"] for each in red["members"]] == [[], [], ["free-rider", "inflated"]]
    assert red["notes"] == [{"writer": project.ada.pk, "text": "Cem <b>never</b> came."}]


def test_a_changed_factor_stands_until_it_is_restored(project, client_of):
    staff = client_of(project.instructor)
    address = url("staff-grades-teammates-factor", project.assignment, project.cem.pk)
    for refused in [{"value": "2.01"}, {"value": "-1"}, {"value": "NaN"}, {"reason": " "}]:
        assert staff.post(address, {"value": "0.5", "reason": "Why."} | refused).status_code == 200
    assert project.factors() == [1, 1, 1]

    staff.post(address, form_data(staff.get(address), "value") | {"value": "0", "reason": "Never came."})
    project.rate_cem_a_little_less()
    assert project.grades() == [8.64, 8.64, 0]
    assert Event.objects.get(action="changed a teammate factor").reason == "Never came."

    for _twice in range(2):
        staff.post(url("staff-grades-teammates-restore", project.assignment, project.cem.pk))
    assert project.grades() == [8.64, 8.64, 6.64]
    assert Event.objects.filter(action="restored a teammate factor").count() == 1


def test_a_change_after_the_release_waits_for_the_next(project):
    project.release()
    api, ids = Caller(project.instructor), project.ids | {"member_id": project.cem.pk}
    api.do("change_teammate_factor", {"value": "0.5", "reason": "Never came."}, **ids)
    assert project.released() == [8, 8, 8]
    project.release()
    assert project.released() == [8, 8, 4]
    api.do("restore_teammate_factor", **ids)
    assert project.grades() == [8, 8, 8]


def test_only_instructors_decide(project, assistant):
    with pytest.raises(Refused):
        change_factor(assistant, project.assignment, project.cem, Decimal(1), "Why.")
    assert (
        Caller(assistant).send("approve_teammate_factors", {"fingerprint": "x"}, **project.ids).status_code
        == 404
    )


def test_a_release_approves_only_the_factors_that_it_showed(project, client_of):
    project.rate(project.ada, 3, 3, 2)
    check = client_of(project.instructor).get(url("staff-grades-release", project.assignment))
    assert "Releasing approves the teammate factors" in text_of(check)
    assert "2 students have yet to rate their team" in text_of(check)
    seen = preview_release(project.assignment).fingerprint
    project.rate_cem_a_little_less()
    with pytest.raises(Conflict):
        release_grades(project.instructor, project.assignment, seen)
    assert project.team.awaits_approval
    project.release()
    assert not project.team.awaits_approval


def test_an_approval_is_of_what_was_seen_and_lapses_with_it(project, client_of):
    staff, api = client_of(project.instructor), Caller(project.instructor)
    project.rate(project.ada, 3, 3, 2)
    seen = api.do("get_teammate_approval", **project.ids)["fingerprint"]
    project.rate_cem_a_little_less()
    stale = staff.post(url("staff-grades-teammates-approve", project.assignment), {"seen": seen}, follow=True)
    assert "nothing was approved" in stale.text
    assert error_of(api.send("approve_teammate_factors", {"fingerprint": seen}, **project.ids))[0] == 409
    assert held_back(project) == {"factor"}

    assert (project.approve(), project.approve()) == (1, 0)
    assert held_back(project) == set()
    project.rate(project.cem, 3, 3, 4)
    assert held_back(project) == {"factor"}
    project.approve()
    project.assignment = change_assignment(project.instructor, project.assignment, teammate_cap=5)
    assert held_back(project) == {"factor"}


def test_one_team_is_approved_alone(project):
    others, _work = project.add_team("Blue", ["Dee", "Eli"])
    project.rate(others[0], 4, 3)
    project.rate_cem_a_little_less()
    api = Caller(project.instructor)
    _blue, red = api.do("list_rated_teams", **project.ids)
    api.do(
        "approve_teammate_factors",
        {"fingerprint": red["fingerprint"], "member": project.ben.pk},
        **project.ids,
    )
    assert [each["awaits_approval"] for each in api.do("list_rated_teams", **project.ids)] == [True, False]


def test_silence_holds_a_team_back_only_while_it_can_rate(project):
    project.rate(project.ada, 3, 3, 3)
    assert held_back(project) == {"team-is-rating"}
    with after(project.work.final_at, days=4):
        assert (held_back(project), project.grades()) == (set(), [8, 8, 8])


def test_a_split_team_awaits_approval_though_its_factors_are_one(instructor):
    project = Project(instructor, names=["Ada", "Ben"])
    project.rate(project.ada, 5, 1)
    project.rate(project.ben, 1, 5)
    assert (project.factors(), held_back(project)) == ([1, 1], {"factor"})


def test_exports_have_the_factor_and_the_grade_that_it_gives(project):
    project.rate_cem_a_little_less()
    project.release()
    change_factor(project.instructor, project.assignment, project.cem, Decimal("0.5"), "Never came.")
    for released, factor, final in [(True, "0.83", "6.64"), (False, "0.5", "4")]:
        table = GradeTable(project.course, project.assignment, released=released, on_progress=lambda _: None)
        header, rows = table.plain()
        cem = dict(zip(header, rows[2], strict=True))
        assert (cem["teammate_factor"], cem["final_grade"]) == (Decimal(factor), Decimal(final))


def test_turning_it_off_keeps_the_ratings_and_a_copy_takes_only_the_settings(project):
    project.rate_cem_a_little_less()
    for is_on, grades in [(False, [8, 8, 8]), (True, [8.64, 8.64, 7.2])]:
        settings = {"rates_teammates": is_on, "teammate_cap": 10}
        project.assignment = change_assignment(project.instructor, project.assignment, **settings)
        assert project.grades() == grades
    copy = copy_assignment(project.instructor, project.assignment, title="Again", days=30)
    assert (copy.rates_teammates, copy.teammate_cap, copy.submissions.count()) == (True, 10, 0)


def test_the_page_asks_no_more_for_more_teams(project, client_of):
    staff = client_of(project.instructor)

    def queries():
        with CaptureQueriesContext(connection) as asked:
            text_of(staff.get(url("staff-grades-teammates", project.assignment)))
        return len(asked)

    project.rate(project.ada, 3, 3, 2, note="A note.")
    queries()
    few = queries()
    for name in "BCD":
        members, _work = project.add_team(name, [f"{name} One", f"{name} Two"])
        project.rate(members[0], 4, 3, note="A note.")
    assert queries() == few
