"""Work stays with whoever wrote it, through every change of teams."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from peerassess.submissions.models import Submission, Version
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_member
from tests.forms import form_data
from tests.pages import text_of
from tests.reviews.pages import url
from tests.submissions.files import photo
from tests.submissions.pages import after, attach, autosave, editor, hand_in, press, taking_files


class Teams:
    """Ada and Ben are Red, Cem is Blue, and Dee has no team."""

    def __init__(self, instructor, client_of):
        self.course, self.staff, self.api = instructor.course, client_of(instructor), Caller(instructor)
        self.red, self.blue = (self.course.teams.create(name=name) for name in ("Red", "Blue"))
        self.assignment = taking_files(self.course, in_teams=True)
        for name, team in [("Ada", self.red), ("Ben", self.red), ("Cem", self.blue), ("Dee", None)]:
            member = make_member(self.course, name=name, team=team, email=f"{name.lower()}@example.edu")
            member.client = client_of(member)
            setattr(self, name.lower(), member)

    def address(self, route, *ids):
        return reverse(route, args=[self.course.public_id, *ids])

    def set_team(self, member, name):
        self.api.do("change_member", {"team": name}, course_id=self.course.public_id, member_id=member.pk)

    def plan(self, member, team):
        return self.staff.get(
            url("staff-progress-move", self.assignment, member.pk), {"team": team.pk if team else ""}
        )

    def confirm(self, member, plan):
        address = url("staff-progress-move", self.assignment, member.pk)
        return self.staff.post(address, form_data(plan, "fingerprint"), follow=True)

    def text_of(self, member):
        return editor(member.client, self.assignment)[f"answer-{self.assignment.questions.get().pk}"]

    def page_of(self, member):
        return text_of(member.client.get(url("work", self.assignment)))

    def authors(self):
        """Of the work that counts, by its text."""
        work = Submission.objects.not_withdrawn().filter(assignment=self.assignment)
        return {each.answers.get().text: sorted(map(str, each.authors.all())) for each in work}


@pytest.fixture
def teams(instructor, client_of):
    return Teams(instructor, client_of)


def test_drawing_teams_says_who_stays_and_leaves_them_their_draft(teams):
    make_member(teams.course)
    autosave(teams.dee.client, teams.assignment, "Begun alone.")
    draw = teams.address("staff-roster-teams-draw")

    question = teams.staff.post(draw, {"size": 2})

    assert "Dee has work in “Informed search”, and goes on alone there" in text_of(question)
    assert teams.course.teams.count() == 2
    assert teams.staff.post(draw, form_data(question, "size")).status_code == 302
    assert (teams.course.teams.count(), teams.text_of(teams.dee)) == (3, "Begun alone.")
    assert "Here you work alone" in teams.page_of(teams.dee)
    with after(teams.assignment.submit_by):
        assert "Begun alone." in text_of(
            teams.staff.get(url("staff-progress-student", teams.assignment, teams.dee.pk))
        )


@pytest.mark.parametrize("way", ["bulk box", "person", "import", "API"])
def test_an_author_stays_with_her_work_however_her_team_is_changed(teams, way):
    ada, assignment, ids = teams.ada, teams.assignment, {"course_id": teams.course.public_id}
    later = make_assignment(teams.course, in_teams=True, title="Later")
    hand_in(teams.ben.client, assignment, "Red's.")
    hand_in(teams.cem.client, assignment, "Blue's.")
    note = "Ada has work in “Informed search”, and stays in Red there."
    if way == "API":
        teams.set_team(ada, "Blue")
    elif way == "import":
        file = SimpleUploadedFile("teams.csv", b"name,email,team\nAda,ada@example.edu,Blue\n")
        checked = teams.api.do("check_roster_file", {"roster": file}, **ids)
        assert note in text_of(teams.staff.get(teams.address("staff-import", checked["id"])))
        teams.api.do("confirm_import", import_id=checked["id"], **ids)
    else:
        address, form = (
            teams.address("staff-roster-change"),
            {"member": ada.pk, "action": "team", "name": "Blue"},
        )
        if way == "person":
            address = teams.address("staff-roster-person", ada.pk)
            form = form_data(teams.staff.get(address), "team") | {"team": "Blue"}
        question = teams.staff.post(address, form)
        assert note in text_of(question)
        assert teams.staff.post(address, form_data(question, "notes-seen")).status_code == 302

    hand_in(teams.ben.client, assignment, "Red's again.")
    hand_in(ada.client, later, "With Blue.")

    assert teams.authors() == {"Red's again.": ["Ada", "Ben"], "Blue's.": ["Cem"]}
    assert set(later.submissions.get().authors.all()) == {ada, teams.cem}
    receipt = ada.client.get(url("work-receipt", assignment, Version.objects.first().public_id))
    assert "Authors Ada, Ben Handed in by Ben" in text_of(receipt)


def test_a_teammates_placeholder_does_not_withdraw_work_handed_in_alone(teams):
    hand_in(teams.dee.client, teams.assignment, "Mine.")
    teams.set_team(teams.dee, "Blue")
    hand_in(teams.cem.client, teams.assignment, "Placeholder.")
    assert teams.authors() == {"Mine.": ["Dee"], "Placeholder.": ["Cem"]}


def test_whoever_has_written_nothing_follows_and_an_old_tab_overwrites_nothing(teams):
    autosave(teams.ada.client, teams.assignment, "Red's.")
    tab = editor(teams.ben.client, teams.assignment, "Typed in the old tab.")
    hand_in(teams.cem.client, teams.assignment, "Blue's.")

    teams.set_team(teams.ben, "Blue")

    assert press(teams.ben.client, teams.assignment, tab, "save").status_code == 409
    assert (teams.text_of(teams.ben), teams.authors()) == ("Blue's.", {"Blue's.": ["Ben", "Cem"]})
    hand_in(teams.ada.client, teams.assignment)
    with after(teams.assignment.submit_by):
        refusal = Caller(teams.ben).send("start_review", {}, assignment_id=teams.assignment.public_id)
        assert error_of(refusal) == (400, "refused")


def test_a_team_that_has_not_begun_can_be_joined_in_either_way(teams):
    autosave(teams.ada.client, teams.assignment, "Red's.")
    teams.set_team(teams.ben, "Green")
    assert teams.text_of(teams.ben) == ""
    teams.confirm(teams.ada, teams.plan(teams.ada, teams.blue))
    assert teams.text_of(teams.cem) == "Red's."


def test_a_file_counts_as_having_written(teams):
    attach(teams.ada.client, teams.assignment, {"tree.jpg": photo()})
    teams.set_team(teams.ada, "Blue")
    assert "tree.jpg" in teams.page_of(teams.ada)


def test_a_renamed_team_keeps_its_draft(teams):
    autosave(teams.ada.client, teams.assignment, "Red's.")
    rename = teams.address("staff-roster-teams-rename", teams.red.pk)
    assert "already a team" in teams.staff.post(rename, {"name": "blue"}).text
    assert teams.staff.post(rename, {"name": " "}).status_code == 400
    assert "Crimson Ada, Ben" in text_of(teams.staff.post(rename, {"name": "Crimson"}, follow=True))
    assert teams.text_of(teams.ben) == "Red's."


def test_a_move_leaves_the_team_its_work_and_the_student_a_copy_and_receipts(teams):
    ada, assignment = teams.ada, teams.assignment
    attach(ada.client, assignment, {"tree.jpg": photo()})
    hand_in(ada.client, assignment, "Red's.")
    autosave(ada.client, assignment, "Red's, improved.")
    stale = teams.plan(ada, teams.blue)
    hand_in(teams.cem.client, assignment, "Blue's.")

    plan = teams.confirm(ada, stale)
    assert "The work has changed since you looked" in text_of(plan)
    assert "stays with them" in text_of(plan)
    assert "Ada becomes an author of what Blue has handed in" in text_of(plan)
    teams.confirm(ada, plan)
    hand_in(teams.ben.client, assignment, "Rewritten.")

    assert teams.authors() == {"Rewritten.": ["Ben"], "Blue's.": ["Ada", "Cem"]}
    first, _blue, last = Version.objects.all()
    assert all(each in teams.page_of(ada) for each in ("Red's, improved.", first.public_id))
    pages = [url("work-receipt", assignment, each.public_id) for each in (first, last)]
    pages.append(url("attachment-original", assignment, first.attachments.get().public_id))
    assert [ada.client.get(each).status_code for each in pages] == [200, 404, 200]


@pytest.mark.parametrize(
    ("blue_does", "authors", "draft"),
    [
        (autosave, {"Mine.": ["Cem", "Dee"]}, "Blue's.\n\nMine."),
        (hand_in, {"Blue's.": ["Cem", "Dee"]}, "Blue's."),
    ],
)
def test_work_done_alone_comes_along_unless_the_team_has_handed_in(teams, blue_does, authors, draft):
    hand_in(teams.dee.client, teams.assignment, "Mine.")
    blue_does(teams.cem.client, teams.assignment, "Blue's.")
    plan = teams.plan(teams.dee, teams.blue)
    assert ("is withdrawn" in text_of(plan)) == (blue_does is hand_in)

    teams.confirm(teams.dee, plan)

    assert (teams.authors(), teams.text_of(teams.dee)) == (authors, draft)
    assert Version.objects.first().public_id in teams.page_of(teams.dee)


def test_a_team_never_reviews_the_later_work_of_someone_who_left_with_its_text(teams):
    assignment = teams.assignment
    autosave(teams.ben.client, assignment, "Ben's words.")
    teams.confirm(teams.ada, teams.plan(teams.ada, None))
    teams.set_team(teams.ada, "")
    hand_in(teams.ada.client, assignment, "Ben's words.")

    with after(assignment.submit_by):
        offered = [
            Caller(each).send("start_review", {}, assignment_id=assignment.public_id)
            for each in (teams.ben, teams.cem)
        ]
    assert ["Ben's words." in each.text for each in offered] == [False, True]


def test_nobody_is_moved_to_work_that_they_reviewed_or_could_still_change(teams):
    assignment, ids = teams.assignment, {"assignment_id": teams.assignment.public_id}
    hand_in(teams.cem.client, assignment, "Blue's.")
    teams.api.do("give_extension", {"hand_in_days": 2}, member_id=teams.ada.pk, **ids)
    with after(assignment.submit_by):
        Caller(teams.dee).do("start_review", {}, **ids)
        assert "Dee has reviewed this work" in text_of(teams.plan(teams.dee, teams.blue))
        assert "could then still change their own" in text_of(teams.plan(teams.dee, teams.red))
        assert "The deadline of Red moves" in text_of(teams.plan(teams.ada, teams.blue))


@pytest.mark.parametrize(("hours", "authors"), [(-1, ["Ada", "Ben"]), (1, ["Ada"])])
def test_a_restored_student_shares_the_teams_work_while_it_can_change(teams, hours, authors):
    ids = {"course_id": teams.course.public_id, "member_id": teams.ben.pk}
    teams.api.do("drop_member", **ids)
    hand_in(teams.ada.client, teams.assignment, "Red's.")
    with after(teams.assignment.submit_by, hours=hours):
        teams.api.do("restore_member", **ids)
        assert ("Red's." in teams.page_of(teams.ben)) == (hours < 0)
    assert teams.authors() == {"Red's.": authors}


def test_work_done_alone_keeps_the_extension_of_its_team(teams):
    alone = make_assignment(teams.course)
    extension = url("staff-progress-extension", alone, teams.ada.pk) + "?for=team"
    teams.staff.post(extension, {"hand_in_days": 2, "review_days": 0})
    with after(alone.submit_by, days=1):
        hand_in(teams.ada.client, alone, "In time.")
        for member, name in [(teams.ada, "Blue"), (teams.ben, "Blue"), (teams.cem, "Red")]:
            teams.set_team(member, name)
        can_hand_in = [
            Caller(each).do("get_standing", assignment_id=alone.public_id)["can_hand_in"]
            for each in (teams.ada, teams.ben, teams.cem)
        ]
    assert can_hand_in == [True, False, False]


@pytest.mark.parametrize("leaving", ["moved", "new team", "dropped"])
def test_whoever_left_before_the_first_hand_in_is_hidden_from_reviewers(teams, leaving):
    assignment, ids = teams.assignment, {"course_id": teams.course.public_id, "member_id": teams.ben.pk}
    teams.api.do("change_member", {"name": "Bertrand Quillfeather"}, **ids)
    autosave(teams.ada.client, assignment, "As Quillfeather showed.")
    if leaving == "moved":
        teams.confirm(teams.ben, teams.plan(teams.ben, teams.blue))
    elif leaving == "new team":
        teams.set_team(teams.ben, "Blue")
    else:
        teams.api.do("drop_member", **ids)

    assert "Quillfeather" not in teams.ada.client.get(url("work-preview", assignment)).text
    assert "names you" in text_of(hand_in(teams.ada.client, assignment))
    hand_in(teams.ada.client, assignment, action="hand-in-anyway")

    assert teams.authors() == {"As Quillfeather showed.": ["Ada"]}
    with after(assignment.submit_by):
        page = teams.dee.client.post(url("reviews-next", assignment), follow=True).text
    assert ("showed." in page, "Quillfeather" in page) == (True, False)
