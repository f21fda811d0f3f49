import json
from io import BytesIO
from zipfile import ZipFile

from django.urls import reverse

from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from tests.factories import make_assignment, make_member


def unpacked(response):
    archive = ZipFile(BytesIO(b"".join(response.streaming_content)))
    return archive, json.loads(archive.read("data.json"))


def test_a_copy_has_their_work_and_results_and_nothing_that_is_not_theirs(
    planted, instructor, admin, client_of
):
    member, words = planted.member, f"{planted.marker}word"
    override_grade(instructor, planted.alone, member, GradeComponent.FINAL, 2, "Not released yet.")

    archive, data = unpacked(client_of(member).post(reverse("profile-data")))

    assert data["account"]["email"] == member.email
    assert "password" not in data["account"]
    by_title = {each["title"]: each for each in data["courses"][0]["assignments"]}
    alone = by_title["Alone"]
    assert alone["hand_ins"][0]["answers"] == [{"question": "Question 1", "text": f"First try: {words}."}]
    assert planted.marker.encode() in archive.read(alone["hand_ins"][0]["files"][0])
    assert alone["reviews_written"][0]["scores"][0]["comment"] == f"I prefer {words}."
    assert alone["comments_written"][0] == {"question": "Question 1", "on": "cheapest.", "text": words}
    from_staff = {"question": "Question 1", "by": "Staff", "on": words, "text": f"Define {words}."}
    assert from_staff in alone["comments_received"]
    assert alone["result"]["final"] == "9.00"
    assert sorted(each["value"] for each in alone["result"]["answers"][0]["from_peers"]) == [
        "5.00",
        "6.00",
        "7.00",
    ]
    assert by_title["Under way"]["drafts"][0]["answers"][0]["text"] == words
    assert len(archive.namelist()) == 4
    assert "Not released yet." not in json.dumps(data)

    page = reverse("admin-people-data", args=[member.user_id])
    fuller = json.dumps(unpacked(client_of(admin).post(page, {"export": ""}))[1])

    assert "Not released yet." in fuller
    assert not any(other.name in fuller or "It expands" in fuller for other in planted.others)
    assert member.events.latest("pk").action == "exported a person's data"


def test_someone_who_waits_for_approval_learns_nothing_of_the_course(course, client_of):
    make_assignment(course)
    applicant = make_member(course, status="pending")
    assert unpacked(client_of(applicant).post(reverse("profile-data")))[1]["courses"][0]["assignments"] == []
