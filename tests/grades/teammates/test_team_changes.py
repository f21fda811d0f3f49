"""What becomes of ratings and factors when the people in a team change."""

from decimal import Decimal

import pytest

from peerassess.grades.models import FactorDecision
from peerassess.grades.overrides import set_excused
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.teammates.decisions import change_factor
from peerassess.lms.merging.merge import merge_students, preview_merge
from peerassess.privacy.erasure import erase
from peerassess.privacy.person import DataSubject
from peerassess.refusals import TooLate
from peerassess.workflows.moving import move_student, plan_move
from peerassess.workflows.roster import drop, restore
from tests.api.clients import Caller
from tests.factories import make_member
from tests.forms import form_data
from tests.grades.teammates.project import Project
from tests.pages import rows_of, text_of
from tests.reviews.pages import url


def move(project, student, team):
    seen = plan_move(project.assignment, student, team).fingerprint
    move_student(project.instructor, project.assignment, student, team, seen)


@pytest.fixture
def staff_page(instructor, client_of):
    return lambda project: client_of(instructor).get(url("staff-grades-teammates", project.assignment))


def test_who_drops_the_course_neither_rates_nor_is_rated_until_they_return(project, staff_page):
    project.rate(project.ada, 4, 2, 0)
    project.rate(project.cem, 0, 0, 5, note="I did it all.")
    before = project.factors()
    drop(project.instructor, project.cem)
    assert project.factors() == [1.2, 0.8]
    assert "Has left the team I did it all." in text_of(staff_page(project))
    restore(project.instructor, project.cem)
    assert project.factors() == before == [1, 0.8, 1.2]


def test_dropping_after_the_release_moves_no_grade(project, staff_page):
    project.rate_cem_a_little_less()
    project.release()
    for student in (project.cem, project.ben):
        drop(project.instructor, student)
        assert preview_release(project.assignment).changes == []
    assert not project.team.awaits_approval
    assert rows_of(staff_page(project))[2] == ["Cem Yildiz Dropped after the release", "", "2", "2", "3"]


def test_dropping_the_one_who_saw_a_grade_opens_no_rating(project):
    project.release(project.cem)
    drop(project.instructor, project.cem)
    with pytest.raises(TooLate):
        project.rate(project.ada, 3, 3)


def test_the_last_of_a_pair_gets_the_teams_grade_or_the_instructors_factor(instructor, client_of, staff_page):
    project = Project(instructor, names=["Ada", "Ben"])
    project.rate(project.ben, 0, 5, note="Ada did nothing.")
    drop(instructor, project.ben)
    assert (project.factors(), project.grades()) == ([None], [8])
    assert "Ada did nothing." in text_of(staff_page(project))
    assert "You have nobody to rate" in text_of(
        client_of(project.ada).get(url("teammates", project.assignment))
    )

    restore(instructor, project.ben)
    change_factor(instructor, project.assignment, project.ada, Decimal("0.5"), "She did little.")
    drop(instructor, project.ben)
    assert (project.grades(), project.team.yet_to_rate) == ([4], [])
    Caller(instructor).do("restore_teammate_factor", member_id=project.ada.pk, **project.ids)
    assert project.grades() == [8]


def test_an_excused_member_is_left_out_and_teammates_are_not_told(project, client_of):
    project.rate_cem_a_little_less()
    before = text_of(client_of(project.ada).get(url("teammates", project.assignment)))
    set_excused(project.instructor, project.assignment, project.cem, True)
    assert (project.factors(), project.grades()) == ([1, 1, None], [8, 8, None])
    assert text_of(client_of(project.ada).get(url("teammates", project.assignment))) == before


def test_a_moved_student_leaves_ratings_and_factor_behind(project):
    (dee, eli), blue = project.add_team("Blue", ["Dee", "Eli"])
    project.rate_cem_a_little_less()
    change_factor(project.instructor, project.assignment, project.cem, Decimal("0.5"), "Never came.")
    project.rate(dee, 3, 3)
    project.rate(eli, 3, 3)
    move(project, project.cem, blue.team)
    assert project.factors() == [1, 1, 1, 1, 1]
    assert [
        each["value"] for each in Caller(project.cem).do("get_teammate_ratings", **project.ids)["ratings"]
    ] == [None] * 3

    project.rate(project.cem, 4, 3, 3)
    assert project.factors() == [1, 1, 1.07, 0.97, 0.97]


def test_a_form_from_before_someone_joined_asks_for_them_too(project, client_of):
    ada, address = client_of(project.ada), url("teammates", project.assignment)
    project.rate(project.ada, 3, 3, 3)
    form = form_data(ada.get(address), "note") | {"note": "All is well."}
    move(project, make_member(project.course, name="Dee Novak"), project.work.team)
    page = text_of(ada.post(address, form))
    assert "Dee Novak" in page
    assert "Choose how much they contributed." in page
    assert "All is well." in page
    assert "Rate your team" in text_of(ada.get("/", follow=True))


def test_a_merge_brings_ratings_and_factor_to_the_row_that_is_kept(project):
    project.rate_cem_a_little_less()
    change_factor(project.instructor, project.assignment, project.cem, Decimal("0.5"), "Never came.")
    kept = make_member(project.course, name="Cem Y.", user=None)
    merge_students(project.instructor, kept, project.cem, preview_merge(kept, project.cem).fingerprint)
    assert project.factors() == [1.08, 1.08, 0.5]


def test_a_student_with_two_rows_in_a_team_is_not_rated_by_the_idle_one(project):
    """Cem's is the row that a mistyped address made for Ben, and nobody ever saw it work."""
    project.rate(project.ada, 3, 3, 0)
    project.rate(project.ben, 3, 3, 0)
    project.approve()
    merge_students(
        project.instructor, project.cem, project.ben, preview_merge(project.cem, project.ben).fingerprint
    )
    assert (project.factors(), project.team.is_flagged, project.team.yet_to_rate) == ([1, 1], False, [])


def test_erasure_takes_the_words_and_moves_no_factor(project, admin):
    project.rate_cem_a_little_less()
    project.rate(project.ada, 3, 3, 2, note="Cem Yildiz was often away.")
    project.rate(project.cem, 3, 3, 3, note="I was ill.")
    change_factor(project.instructor, project.assignment, project.cem, Decimal("0.9"), "He was ill.")
    change_factor(project.instructor, project.assignment, project.ben, Decimal("1.1"), "Stood in for Yildiz.")
    before = project.team.factors
    erase(admin, DataSubject(project.cem.user, [project.cem]))
    left = " ".join(
        [
            *project.work.team_assessments.values_list("note", flat=True),
            *FactorDecision.objects.values_list("reason", flat=True),
        ]
    )
    assert project.team.factors == before
    assert "was often away" in left
    assert not any(word in left for word in ("Yildiz", "ill"))
