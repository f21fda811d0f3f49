"""What each release stored, opened by this version: its tables are rebuilt, filled, and then migrated."""

import json
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.test import Client
from django.urls import reverse

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.releasing.preview import preview_release
from peerassess.submissions.models import Attachment
from tests.pages import text_of

RELEASES = ["0.1.0", "0.2.0"]
# A migration that renames or drops a table or a column has to account for it here. None means dropped.
TODAY = {
    "runs_part": "runs_questionrun",
    "grades_excusal": "assignments_excusal",
    "runs_snapshot.part_id": "question_run_id",
    "runs_nearcopy.part_id": "question_run_id",
    "lti_link": "lti_resourcelink",
    "lti_column": "lti_gradebookcolumn",
    "lti_identity": "lti_platformidentity",
    "groups_group": "groups_answergroup",
    "groups_seat": "groups_groupplacement",
    "groups_step": "groups_workspacestep",
    "groups_visit": "groups_groupvisit",
    "groups_suggestion": "groups_storedsuggestion",
    "runs_placement": "runs_clusterplacement",
    "runs_nearcopy": "runs_nearcopypair",
    "grades_releasedgrade.sheet": "result",
    "reviews_advanceallocation.dealt_at": "allocated_at",
    "transfers_transfer.attempt": "revision",
    # Signs of life and counts of attempts, which the package `jobs` starts afresh.
    "runs_pulse": None,
    "runs_run.heartbeat_at": None,
    "runs_run.setbacks": None,
    "runs_run.resends": None,
    "groups_workspace.refresh_started_at": None,
    "grades_release.attempt": None,
    "grades_release.alive_at": None,
    "grades_releasedgrade.attempt": None,
    "workflows_purge.alive_at": None,
    "transfers_transfer.tries": None,
    "transfers_transfer.sent_at": None,
    "lti_connection.sync_alive_at": None,
    "lti_column.busy_until": None,
    "reviews_review.helpfulness": None,  # Now in reviews_rating, as test_teams_migration.py shows.
}


def contents(backup):
    """Each table's rows by column, and the files."""
    with ZipFile(backup) as archive:
        tables = {
            name: [
                dict(zip(table["columns"], json.loads(line), strict=True))
                for line in archive.open(f"tables/{name}.jsonl")
            ]
            for name, table in json.loads(archive.read("manifest.json"))["tables"].items()
        }
        return tables, {name: archive.read(name) for name in archive.namelist() if "attachments/" in name}


def page(member, route, *ids):
    client = Client()
    client.force_login(member.user)
    return client.get(reverse(route, args=ids))


@pytest.mark.parametrize("release", RELEASES)
def test_it_opens_whole(release, either_site, settings, tmp_path):
    kept, again = Path(__file__).with_name(f"{release}.zip"), tmp_path / "again.zip"
    for command in (("restore", kept), ("backup", again)):
        outcome = either_site.command(*command)
        assert outcome.returncode == 0, outcome.stderr

    (tables, files), (tables_now, files_now) = contents(kept), contents(again)
    assert files_now == files
    for name, rows in tables.items():
        if name_now := TODAY.get(name, name):
            assert len(tables_now[name_now]) == len(rows), name
            for row, row_now in zip(rows, tables_now[name_now], strict=True):
                expected = {TODAY.get(f"{name}.{column}", column): value for column, value in row.items()}
                expected.pop(None, None)
                assert {column: row_now[column] for column in expected} == expected, name

    settings.MEDIA_ROOT = either_site.folder / "files"
    read_the_first_course()
    PARTICULARS[release]()


def read_the_first_course():
    student = Membership.objects.get(student_id="S73190")
    instructor = student.course.members.get(role="instructor")
    released = Assignment.objects.get(title="Search").public_id
    assert "Please read my proof again." in text_of(page(student, "result", released))
    proof = Attachment.objects.get(question__assignment__public_id=released).public_id
    assert page(student, "attachment-original", released, proof).getvalue().startswith(b"%PDF")
    assert f"/attachments/{proof}/pictures/1/" in page(student, "work", released).text
    assert page(student, "attachment-picture", released, proof, 1).getvalue().startswith(b"\xff\xd8")
    assert "Zorvath Quillfeather" in text_of(page(instructor, "staff-results", released))
    assert "cheapest node" in text_of(page(instructor, "staff-groups", released))
    for tab in ("overview", "progress", "reviews", "queue", "grades", "runs"):
        assert "Search" in text_of(page(instructor, f"staff-{tab}", released))


def read_the_first_rules():
    assert [each.title for each in Assignment.objects.filter(has_first_rules=True)] == ["Search"]
    # Release 0.1.0 says the same: one student was kept apart from another afterwards, and owes a review less.
    (change,) = preview_release(Assignment.objects.get(title="Search")).changes
    assert (change.before.member.student_id, change.grade.reviews_required) == ("S73193", 3)


def read_the_writing_course():
    author, flagger, third = (Membership.objects.get(student_id=each) for each in ("W0", "W1", "W2"))
    draft, revision, project = (
        Assignment.objects.get(title=title) for title in ("Tides", "Tides again", "Harbour")
    )
    feedback = text_of(page(author, "result", draft.public_id))
    for place in (
        "Lines 1 to 2",
        "A part of",
        "At 0:02",
        "pulls A comment on essay",
        "the moon A comment on words",
    ):
        assert place in feedback
    assert "Well done: What is the strongest point?" in feedback
    assert "for helpfulness" in text_of(page(third, "result", revision.public_id))
    assert list(revision.released_grades.current().filter(member=flagger)) == []
    assert "Names a cost" in text_of(page(flagger, "result", project.public_id))
    assert project.released_grades.current().get(member=flagger).final == Decimal("7.2")  # 8 times 0.9.
    instructor = author.course.members.get(role="instructor")
    assert "We met only twice." in text_of(page(instructor, "staff-grades-teammates", project.public_id))
    assert preview_release(project).changes == []


PARTICULARS = {"0.1.0": read_the_first_rules, "0.2.0": read_the_writing_course}
