import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse

from peerassess.accounts.models import User
from peerassess.assignments.marks import plain_mark
from peerassess.courses.lifecycle import set_archived
from peerassess.grades.computed import grades_of
from peerassess.grades.queue import waiting
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.work_with_feedback import work_with_feedback
from peerassess.groups.arranging import rename_group
from peerassess.groups.models import AnswerGroup, GroupPlacement
from peerassess.groups.overview import overview_of
from peerassess.groups.scoring import score_by_hand
from peerassess.groups.steps import undo
from peerassess.groups.suggesting import most_useful_first
from peerassess.jobs.attempts import claim_job
from peerassess.privacy.erasure import erase
from peerassess.privacy.person import person_with_account
from peerassess.refusals import Refused
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.models import Score
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.submissions.names import MASK
from tests.factories import make_assignment, make_member, make_submission
from tests.grades.classes import give_score, make_class
from tests.pages import rows_of, text_of
from tests.privacy.planted import TEAM_TEXT
from tests.privacy.traces import columns_holding, files_holding, free_form_columns
from tests.reviews.classes import assert_sound, reviewing_class

# Every other free-form column must get the marker in planted.py, and so be shown to lose it.
IMPERSONAL = {
    "accounts_user": "password",
    "accounts_accountlink": "key_hash",
    "accounts_token": "key_hash",
    "courses_course": "name term time_zone join_code",
    "courses_section": "name",
    "courses_personallink": "key_hash",
    "courses_event": "action about before after",
    "courses_mail": "key",
    "assignments_assignment": "title instructions method encoder algorithm",
    "assignments_question": "title prompt reference file_kinds",
    "assignments_questionfile": "name",
    "assignments_criterion": "title",
    "assignments_level": "title description",
    "assignments_commentprompt": "text",
    "assignments_rubricitem": "text",
    "assignments_itemchange": "before after",
    "submissions_attachment": "kind digest cautions",
    "reviews_score": "levels",
    "reviews_comment": "key anchor",
    "reviews_staffscore": "levels items",
    "reviews_example": "text levels comment",
    "reviews_practicereview": "levels",
    "runs_schedule": "skipped_because",
    "runs_run": "method parameters version error key",
    "runs_questionrun": "text_digest warnings parameters comparison elbow trained_on",
    "runs_snapshot": "prompt reference arrays",
    "jobs_job": "kind cause",
    "jobs_backgroundprocess": "name",
    "groups_workspace": "basis error arrangement",
    "groups_workspacestep": "answers",
    "groups_storedsuggestion": "similar",
    "grades_autorelease": "obstacles",
    "grades_release": "fingerprint held_back",
    "grades_releasedgrade": "digest",
    "transfers_file": "kind",
    "lti_platform": "name issuer client_id deployment_ids private_key "
    "login_url token_url keys_url token_audience",
    "lti_connection": "context_id title members_url columns_url sync_counts sync_error",
    "lti_resourcelink": "resource_id title named column_url",
    "lti_gradebookcolumn": "url",
}


def erase_on_the_page(client, user):
    response = client.post(reverse("admin-people-data", args=[user.pk]), {"name": user.name}, follow=True)
    assert "The person is erased." in text_of(response)


def numbers(assignment):
    grades = {pk: (each.author, each.grader, each.final) for pk, each in grades_of(assignment).items()}
    pinned = set(assignment.released_grades.values_list("member", "author", "grader", "final", "is_current"))
    return grades, pinned, set(Score.objects.values_list("pk", "value"))


def test_no_table_and_no_file_keeps_a_trace(planted, admin, client_of):
    impersonal = {f"{table}.{column}" for table, columns in IMPERSONAL.items() for column in columns.split()}
    assert free_form_columns() - columns_holding(planted.marker) - impersonal == set()
    assert {path.name for path in files_holding(planted.marker)} >= {"original", "vectors"}
    session = client_of(planted.member).session

    erase_on_the_page(client_of(admin), planted.member.user)

    assert columns_holding(planted.marker) == set()
    assert files_holding(planted.marker) == set()
    assert not Session.objects.filter(pk=session.session_key).exists()


def test_everyone_else_keeps_their_grades_and_their_work(planted, admin, instructor, client_of):
    alone, together, teammate = planted.alone, planted.together, client_of(planted.teammate)
    before = [numbers(alone), numbers(together)]

    erase_on_the_page(client_of(admin), planted.member.user)

    assert [numbers(alone), numbers(together)] == before
    assert preview_release(alone).changes == preview_release(together).changes == []
    answer = planted.teammate.submissions.get(assignment=together).answers.get()
    assert answer.text == f"{TEAM_TEXT} By {MASK} and Tom Mate."
    original = reverse("attachment-original", args=[together.public_id, answer.attachments.get().public_id])
    assert b"".join(teammate.get(original).streaming_content).startswith(b"\xff\xd8")
    assert f"Well done, {MASK} and Tom." in text_of(
        teammate.get(reverse("result", args=[together.public_id]))
    )
    comments = work_with_feedback(planted.teammate, together).answers[0].margin.comments
    assert {(each.passage.quote, each.text) for each in comments} == {
        ("Tom Mate", f"He and {MASK}?"),
        ("Tom Mate.", MASK),
    }
    reviewed = client_of(planted.others[1]).get(reverse("result", args=[alone.public_id]))
    assert "Reviewer 2" in text_of(reviewed)
    assert "Too short." in text_of(reviewed)

    rows = rows_of(client_of(instructor).get(reverse("staff-grades", args=[alone.public_id])))
    assert any(row[0].startswith(f"[erased #{planted.member.pk}]") for row in rows)
    run = execute(start_run(alone, "grading"))
    assert (
        run.question_runs.get().peer_scores
        == Score.objects.counted().filter(review__assignment=alone).count()
    )


def test_a_teams_work_goes_with_its_last_author(admin, course):
    first, second = make_member(course), make_member(course)
    answer = make_submission(make_assignment(course, "grading"), first, second, text="Ours.").answers.get()
    texts = []
    for author in (first, second):
        erase(admin, person_with_account(author.user))
        answer.refresh_from_db()
        texts.append(answer.readable_text)
    assert texts == ["Ours.", None]
    assert not waiting(answer.submission.assignment).exists()


def test_the_groups_keep_their_titles_and_undo_and_the_erased_answer_waits_nowhere(
    admin, course, instructor, client_of
):
    assignment, ada = make_assignment(course, "grading", mode="staff"), make_member(course, name="Ada Quill")
    question = assignment.questions.get()
    own = make_submission(assignment, ada, text="The cheapest node, by my zebra rule.").answers.get()
    other = make_submission(assignment, make_member(course), text="The Cheapest node first.").answers.get()
    group = AnswerGroup.objects.create(question=question, number=1, phrases=["zebra rule", "cheapest node"])
    GroupPlacement.objects.bulk_create(GroupPlacement(answer=each, group=group) for each in (own, other))
    renaming = rename_group(instructor, group, "Like Ada Quill")
    score_by_hand(instructor, other, plain_mark(6, "Fine."))

    erase_on_the_page(client_of(admin), ada.user)

    assert question.groups.get().name == f"Like {MASK}"
    assert [entry.answer_id for entry in overview_of(question).whole.entries] == [other.pk]
    assert not most_useful_first(question).exists()
    undo(instructor, question, question.steps.latest("pk").pk)
    undo(instructor, question, renaming.pk)
    assert (str(question.groups.get()), other.staff_scores.count()) == ("cheapest node", 0)


def test_work_that_is_still_being_reviewed_leaves_the_pool(admin, course):
    assignment, (erased, grader) = reviewing_class(course, 2)
    leases = [lease_review(erased, assignment), lease_review(grader, assignment)]

    erase(admin, person_with_account(erased.user))

    assert [assignment.reviews.get(pk=each.pk).state for each in leases] == ["cancelled", "cancelled"]
    assert grades_of(assignment)[grader.pk].reviews_required == 0
    assert_sound(assignment)


def test_a_roster_row_without_an_account_is_found_and_erased(admin, course, client_of):
    row, client = make_member(course, user=None, name="Qzxrow Nobody", student_id="qzxrow7"), client_of(admin)
    make_submission(make_assignment(course, "grading"), row, text="Imported qzxrow.")
    listed = reverse("admin-people-rows", query={"q": "qzxrow7"})
    assert [cells[0] for cells in rows_of(client.get(listed))] == ["Qzxrow Nobody"]
    page = reverse("admin-people-rows-data", args=[row.pk])

    assert "nothing was deleted" in text_of(client.post(page, {"name": "Somebody Else"}))
    assert columns_holding("qzxrow")
    client.post(page, {"name": "qzxrow  nobody"})

    assert columns_holding("qzxrow") == set()
    assert client.get(page).status_code == 404


@pytest.mark.parametrize("is_verified", [True, False])
def test_only_a_confirmed_address_takes_unclaimed_rows_along(admin, course, student, is_verified):
    User.objects.filter(pk=student.user_id).update(email="ada@example.edu", email_is_verified=is_verified)
    row = make_member(course, user=None, email="ada@example.edu")

    erase(admin, person_with_account(User.objects.get(pk=student.user_id)))

    row.refresh_from_db()
    assert bool(row.erased_at) == is_verified


def test_what_staff_wrote_stays_with_the_course(admin, course, assistant):
    graded = make_class(course)
    give_score(assistant, graded.answer(), 4, "Mind the units.")

    erase(admin, person_with_account(assistant.user))

    assert list(graded.answer().staff_scores.values_list("value", "comment")) == [(4, "Mind the units.")]
    assert columns_holding(assistant.name.lower()) == set()


def test_a_run_under_way_postpones_it_and_nothing_is_half_erased(admin, course):
    graded = make_class(course)
    student = graded.students[0]
    claim_job("run", start_run(graded.assignment, "clustering").pk)

    with pytest.raises(Refused, match="under way"):
        erase(admin, person_with_account(student.user))

    assert course.members.filter(user__is_active=True, name=student.name, erased_at=None).exists()


def test_admins_cannot_erase_themselves(admin, client_of):
    response = client_of(admin).post(reverse("admin-people-data", args=[admin.pk]), {"name": admin.name})
    assert "You cannot erase yourself" in text_of(response)


def test_an_archived_course_is_no_obstacle(admin, client_of, course, instructor):
    graded = make_class(course)
    student, before = graded.students[0], numbers(graded.assignment)
    set_archived(instructor, True)

    erase_on_the_page(client_of(admin), student.user)

    assert columns_holding(student.name.lower()) == set()
    assert graded.answer().text == ""
    assert numbers(graded.assignment) == before
