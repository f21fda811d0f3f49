"""Revising a draft: adding the revision, starting from the draft, and grading it."""

import io
from datetime import date, datetime, timedelta
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from peerassess.assignments.models import Assignment
from peerassess.privacy.erasure import erase
from peerassess.privacy.export import export_own_data
from peerassess.privacy.person import person_with_account
from peerassess.reviews.allocation.batch_allocation import allocate_in_advance
from peerassess.reviews.models import Separation
from peerassess.submissions.models import Attachment, Version
from peerassess.submissions.names import MASK
from peerassess.workflows.copying import copy_assignment, copy_course
from peerassess.workflows.deleting import delete_assignment
from peerassess.workflows.revising import add_revision
from peerassess.workflows.setup import publish
from tests.api.clients import Caller, error_of
from tests.factories import (
    make_assignment,
    make_member,
    make_question,
    make_review,
    make_students,
    make_submission,
)
from tests.forms import form_data
from tests.pages import text_of
from tests.reviews.pages import ask, review_all, url
from tests.submissions.files import word
from tests.submissions.pages import after, attach, editor, hand_in, press, taking_files

NOTE = "answer-0"


def revision_of(first, instructor, **settings):
    revision = add_revision(instructor, first, **settings)
    publish(instructor, revision)
    return revision


def draft_texts(student, revision):
    return [
        each["text"] for each in Caller(student).do("get_draft", assignment_id=revision.public_id)["answers"]
    ]


@pytest.mark.parametrize("phase", ["draft", "submitting", "grading", "released"])
@pytest.mark.parametrize("mode", Assignment.Mode.values)
def test_an_empty_body_gives_an_unpublished_revision_with_time_to_do_it(course, instructor, phase, mode):
    first = make_assignment(course, phase, mode=mode, rubric=True)
    response = Caller(instructor).post(f"/api/v1/assignments/{first.public_id}/revision/")
    assert response.status_code == 201, response.content
    assert (response.json()["revises"], response.json()["published_at"]) == (first.public_id, None)
    revision = first.revisions.get()
    assert revision.mode == ("staff" if mode == "staff" else "peers")
    ends_at = first.submit_by if mode == "staff" else first.review_by
    assert abs(revision.opens_at - max(ends_at, timezone.now())) < timedelta(minutes=2)
    assert timedelta(days=6) <= revision.submit_by - revision.opens_at <= timedelta(days=8, hours=1)
    assert revision.questions.get().criteria.count() == 2


def test_a_body_sets_what_it_names_and_the_other_dates_follow(course, instructor):
    first = make_assignment(course, mode="staff", review_by=None)
    first.late_until = first.submit_by + timedelta(days=1)
    first.save()
    caller, ids, soon = (
        Caller(instructor),
        {"assignment_id": first.public_id},
        timezone.now() + timedelta(days=2),
    )
    body = {"title": "Final", "mode": "feedback", "submit_by": soon, "same_reviewers": True}
    made = caller.do("add_revision", body, **ids)
    assert (made["title"], made["mode"], made["same_reviewers"]) == ("Final", "feedback", True)
    dates = [
        datetime.fromisoformat(made[name]) for name in ("opens_at", "submit_by", "late_until", "review_by")
    ]
    assert dates == sorted(dates)
    for bad in ({"opens_at": soon, "submit_by": timezone.now()}, {"submit_by": "9999-12-31T00:00:00Z"}):
        assert error_of(caller.send("add_revision", bad, **ids)) == (400, "refused")
    assert error_of(caller.send("change_assignment", {"same_reviewers": True}, **ids)) == (400, "refused")


def test_two_tabs_add_one_revision(course, instructor, client_of):
    first, client = make_assignment(course, mode="feedback"), client_of(instructor)
    address = url("staff-setup-revision", first)
    forms = [form_data(client.get(address), "title") for _ in range(2)]
    landed = {client.post(address, form).url for form in [*forms, forms[0]]}
    assert landed == {url("staff-setup", first.revisions.get())}


def test_a_student_starts_from_their_draft_with_the_feedback_that_they_may_read(
    course, instructor, client_of
):
    first = make_assignment(course, "reviewing", mode="feedback", reviews_required=1)
    ada, ben = make_students(course, 2)
    work = [make_submission(first, each, text=f"Draft {number}.") for number, each in enumerate([ada, ben])]
    make_review(work[0], ben, comment="Give an example.")
    revision, client = revision_of(first, instructor, opens_at=timezone.now()), client_of(ada)
    page = client.get(url("work", revision))
    assert "Give an example" not in page.text
    assert editor(client, revision)[f"answer-{revision.questions.get().pk}"] == "Draft 0."
    assert draft_texts(ada, revision) == ["Draft 0."]
    assert not revision.drafts.exists()
    make_review(work[1], ada)
    assert "Give an example" in client.get(url("work", revision)).text

    client.post(url("work-autosave", revision), editor(client, revision) | {NOTE: "Added an example."})
    assert (draft_texts(ada, revision), editor(client, revision)[NOTE]) == (["Draft 0."], "Added an example.")
    client.post(url("work-autosave", revision), editor(client, revision, "") | {NOTE: ""})
    assert draft_texts(ada, revision) == [""]
    assert work[0].answers.get().text == "Draft 0."


def test_the_note_is_frozen_with_the_hand_in_exported_and_erased(course, instructor, student, admin):
    first = make_assignment(course, "grading")
    make_submission(first, student)
    revision, caller = revision_of(first, instructor), Caller(student)
    ids = {"assignment_id": revision.public_id}
    answers = [{"question": revision.questions.get().pk, "text": "Better."}]
    caller.do("save_draft", {"revision": 0, "answers": answers, "change_note": "Shortened it."}, **ids)
    receipt = caller.do("hand_in", {"answers": answers}, **ids)["id"]
    caller.do("save_draft", {"revision": 1, "answers": answers, "change_note": "Not sent."}, **ids)
    assert caller.do("get_own_submission", **ids)["change_note"] == "Shortened it."
    assert caller.do("get_receipt", version_id=receipt, **ids)["change_note"] == "Shortened it."

    person, file = person_with_account(student.user), io.BytesIO()
    export_own_data(person, file)
    assert b"Shortened it." in ZipFile(file).read("data.json")
    erase(admin, person)
    assert not revision.drafts.exists()
    assert Version.objects.get().change_note == ""


def test_a_note_that_was_not_handed_in_can_still_be_read(course, instructor, student, client_of):
    revision, caller = revision_of(make_assignment(course, "grading"), instructor), Caller(student)
    ids, answers = (
        {"assignment_id": revision.public_id},
        [{"question": revision.questions.get().pk, "text": "No."}],
    )
    caller.do("save_draft", {"revision": 0, "answers": answers, "change_note": "Shortened it."}, **ids)
    with after(revision.submit_by):
        assert "Shortened it." in client_of(student).get(url("work", revision)).text
        assert (
            "Shortened it."
            in client_of(instructor).get(url("staff-progress-student", revision, student.pk)).text
        )
        caller.send("save_draft", {"revision": 1, "answers": answers, "change_note": "Too late."}, **ids)
        assert caller.do("list_own_kept_texts", **ids)[0]["change_note"] == "Too late."


def test_files_are_carried_over_and_can_be_replaced_or_removed(course, instructor, student, client_of):
    first, client = taking_files(course), client_of(student)
    attach(client, first, {"essay.docx": word("Steel is strong."), "notes.docx": word("Some notes.")})
    hand_in(client, first)
    essay, notes = Attachment.objects.all()
    with after(first.review_by):
        revision = revision_of(first, instructor)
        assert "notes.docx" in text_of(client.get(url("work", revision)))
        assert client.get(url("attachment", revision, essay.public_id)).status_code == 200
        stranger = client_of(make_member(course))
        assert stranger.get(url("attachment", revision, essay.public_id)).status_code == 404

        client.post(url("work", revision), editor(client, revision) | {"detach": notes.public_id})
        (copy,) = revision.drafts.get().attachments.all()
        assert (copy.name, copy.pk == essay.pk) == ("essay.docx", False)
        assert all(map(default_storage.exists, copy.paths | essay.paths | notes.paths))
        attach(client, revision, {"essay.docx": word("Steel is ductile.")})
        hand_in(client, revision)
    assert revision.submissions.get().answers.get().attachment_text == "Steel is ductile."
    assert first.submissions.get().answers.get().attachments.count() == 2


def test_graders_see_both_versions_and_the_comments_but_a_peer_no_name_and_no_score(
    course, instructor, client_of
):
    first = taking_files(course)
    ada, ben, cy = (
        make_member(course, name=name) for name in ("Ada Okoye", "Ben Ferrante", "Cyrus Lindqvist")
    )
    author = client_of(ada)
    attach(author, first, {"ada.docx": word("Ada Okoye says that steel is strong.")}, "Ada Okoye wrote this.")
    hand_in(author, first, action="hand-in-anyway")
    with after(first.review_by):
        work = first.submissions.get()
        make_review(work, ben, score="3.17", comment="Ben Ferrante asks: is this Ada Okoye? Say why.")
        make_review(work, make_member(course), comment="Abuse.", excluded_at=timezone.now())
        work.answers.get().staff_scores.create(marker=instructor, value="4.38", comment="See me.")
        revision = revision_of(first, instructor)
        attach(author, revision, {"ada.docx": word("Ada Okoye says that steel is ductile.")})
        press(
            author, revision, editor(author, revision) | {NOTE: "I, Ada Okoye, said why."}, "hand-in-anyway"
        )
    with after(revision.submit_by):
        client, ids = client_of(cy), {"assignment_id": revision.public_id}
        review = ask(client, revision)
        page = client.get(url("reviews-write", revision, review.public_id)).text
        sheet = Caller(cy).send("get_own_review", review_id=review.public_id, **ids)
        assert "<del> strong</del><ins> ductile</ins>" in page
        for shown in (page, sheet.text):
            assert all(each in shown for each in ("Say why.", "said why.", "strong"))
            hidden = ("Okoye", "Ferrante", "ada.docx", "3.17", "4.38", "See me", "Abuse", work.public_id)
            assert not [each for each in hidden if each in shown]
        file_id = sheet.json()["revision"]["answers"][0]["earlier_attachments"][0]["id"]
        assert client.get(url("attachment", revision, file_id)).status_code == 200
        assert client.get(url("attachment-original", revision, file_id)).status_code == 404
        assert client.get(url("attachment", first, file_id)).status_code == 404

        answer, staff = review.submission.answers.get(), client_of(instructor)
        for address in (
            url("staff-answer", revision, answer.pk),
            url("staff-reviews-read", revision, review.public_id),
        ):
            assert all(each in staff.get(address).text for each in ("Say why.", "See me.", "<ins> ductile"))
        assert staff.get(url("attachment-original", revision, file_id)).status_code == 200
        earlier = Caller(instructor).do("get_earlier_version", answer_id=answer.pk, **ids)
        assert earlier["change_note"] == "I, Ada Okoye, said why."


def test_staff_read_a_review_of_many_answers_with_the_earlier_work_fetched_once(
    course, instructor, student, client_of
):
    first = make_assignment(course, "grading", questions=4)
    for answer in make_submission(first, student).answers.all():
        answer.staff_scores.create(marker=instructor, value=5, comment=f"About {answer.question.title}.")
    revision = revision_of(first, instructor)
    review = make_review(make_submission(revision, student), make_member(course))
    with CaptureQueriesContext(connection) as queries:
        page = client_of(instructor).get(url("staff-reviews-read", revision, review.public_id)).text
    assert [page.count(f"About {each.title}.") for each in first.questions.all()] == [1] * 4
    assert sum(f'FROM "{Version._meta.db_table}"' in each["sql"] for each in queries) == 1


def test_questions_keep_their_earlier_answers_when_either_side_is_edited(course, instructor, student):
    first = make_assignment(course, "grading", questions=3)
    revision = revision_of(first, instructor)
    one, two, _three = revision.questions.all()
    revision.questions.filter(pk=one.pk).update(title="Renamed", position=9)
    two.delete()
    for assignment in (first, revision):
        make_question(assignment, title="Added to both", position=20)
    make_question(revision, title="Added here", position=21)
    for answer in make_submission(first, student).answers.all():
        answer.text = answer.question.title
        answer.save()
    assert draft_texts(student, revision) == ["Question 3", "Question 1", "Added to both", ""]


def test_a_chain_goes_on_from_the_last_version_that_each_student_handed_in(course, instructor, client_of):
    first, (ada, ben, cy) = make_assignment(course, "grading"), make_students(course, 3)
    second = revision_of(first, instructor)
    third = revision_of(second, instructor, opens_at=timezone.now())
    make_submission(first, ada, text="Ada's first.")
    make_submission(second, ada, text="Ada's second.")
    make_submission(first, ben, text="Ben's first.")
    assert [draft_texts(each, third) for each in (ada, ben, cy)] == [
        ["Ada's second."],
        ["Ben's first."],
        [""],
    ]
    hand_in(client_of(cy), third, "My only one.")
    with after(third.submit_by):
        client = client_of(ada)
        page = client.get(url("reviews-write", third, ask(client, third).public_id))
        assert "There is no earlier version" in text_of(page)


def test_a_team_keeps_its_draft_when_members_come_and_go(course, instructor, client_of):
    owls, bats = (course.teams.create(name=name) for name in ("Owls", "Bats"))
    ada, ben = make_member(course, team=owls), make_member(course, team=bats, name="Ben Ferrante")
    newcomer, peer = make_member(course, team=owls), make_member(course)
    first = make_assignment(course, "grading", mode="feedback", in_teams=True)
    make_review(
        make_submission(first, ada, ben, team=owls, text="By Ben Ferrante."), peer, comment="Too short."
    )
    revision = revision_of(first, instructor)
    assert [draft_texts(each, revision) for each in (ada, newcomer, ben)] == [["By Ben Ferrante."]] * 2 + [
        [""]
    ]
    assert "Too short" in client_of(ada).get(url("work", revision)).text
    assert "Too short" not in client_of(newcomer).get(url("work", revision)).text
    hand_in(client_of(newcomer), revision, action="hand-in-anyway")
    with after(revision.submit_by):
        assert ask(client_of(ben), revision) is None
        client = client_of(peer)
        assert (
            "Ferrante" not in client.get(url("reviews-write", revision, ask(client, revision).public_id)).text
        )


def pairs_of(assignment):
    return set(assignment.reviews.values_list("grader", "submission__authors"))


@pytest.fixture
def reviewed_draft(course):
    first, students = make_assignment(course, "grading", reviews_required=2), make_students(course, 8)
    for place, work in enumerate([make_submission(first, each) for each in students]):
        for step in (1, 3):
            make_review(work, students[place - step])
    return first, students


@pytest.fixture(params=Assignment.Allocation.values)
def review_again(request, instructor, client_of):
    def reviewed(first, students):
        revision = revision_of(first, instructor, same_reviewers=True)
        for student in students:
            make_submission(revision, student)
        with after(revision.submit_by):
            if request.param == "in-advance":
                allocate_in_advance(revision)
            else:
                for student in students:
                    review_all(client_of(student), revision)
        return revision

    return reviewed


def test_the_same_reviewers_are_asked_again(reviewed_draft, review_again):
    assert pairs_of(review_again(*reviewed_draft)) == pairs_of(reviewed_draft[0])


def test_same_reviewers_leave_nobody_out_and_keep_students_apart(course, reviewed_draft, review_again):
    first, students = reviewed_draft
    Separation.objects.create(course=course, first=students[0], second=students[1])
    revision = review_again(first, [*students, newcomer := make_member(course)])
    pairs = pairs_of(revision)
    assert (students[0].pk, students[1].pk) not in pairs
    assert len(pairs & pairs_of(first)) >= 13
    assert revision.submissions.get(authors=newcomer).load >= 1
    assert min(revision.submissions.values_list("load", flat=True)) >= 1


@pytest.mark.parametrize("in_teams", [True, False])
def test_someone_who_left_the_drafts_team_is_erased_from_its_revision_and_never_reviews_it(
    course, instructor, admin, in_teams
):
    """Whoever stayed has no team any more."""
    first = make_assignment(course, "grading", in_teams=True)
    stayer, leaver = make_member(course), make_member(course, name="Ada Lovelace")
    team = course.teams.create(name="Owls")
    make_submission(first, stayer, text="With Ada Lovelace.", team=team).former_authors.add(leaver)
    revision = revision_of(first, instructor, in_teams=in_teams)
    ids, question = {"assignment_id": revision.public_id}, revision.questions.get()
    answers = [{"question": question.pk, "text": draft_texts(stayer, revision)[0]}]
    Caller(stayer).do("hand_in", {"answers": answers, "despite_warnings": True}, **ids)
    with after(revision.submit_by):
        assert Caller(leaver).send("start_review", {}, **ids).status_code >= 400
        assert (
            Caller(make_member(course)).do("start_review", {}, **ids)["answers"][0]["text"] == f"With {MASK}."
        )
    erase(admin, person_with_account(leaver.user))
    assert [*draft_texts(stayer, revision), question.answers.get().text] == [f"With {MASK}."] * 2


def test_a_copied_course_keeps_its_revisions_and_a_copied_revision_stands_alone(course, instructor, admin):
    first = make_assignment(course)
    revision = add_revision(instructor, first, same_reviewers=True)
    new_term = copy_course(admin, course, name="Next", term="", first_day=date(2031, 1, 6))
    new_first, new_revision = new_term.assignments.all()
    assert (new_revision.revises, new_revision.same_reviewers) == (new_first, True)
    assert new_revision.questions.get().revises == new_first.questions.get()
    alone = copy_assignment(instructor, revision, title="Again", days=7)
    assert (alone.revises, alone.same_reviewers, alone.questions.get().revises) == (None, False, None)


def test_deleting_an_assignment_closes_the_gap_in_its_chain(course, instructor):
    first = make_assignment(course)
    second = add_revision(instructor, first)
    third = add_revision(instructor, second, same_reviewers=True)
    assert third.title == "Informed search (revision 2)"
    delete_assignment(instructor, second)
    third.refresh_from_db()
    assert (third.revises, third.questions.get().revises) == (first, first.questions.get())
    delete_assignment(instructor, first)
    third.refresh_from_db()
    assert (third.revises, third.same_reviewers) == (None, False)


def test_the_set_up_says_when_a_revision_no_longer_follows_its_first(course, instructor, client_of):
    first, client = make_assignment(course), client_of(instructor)
    revision = add_revision(instructor, first)
    assert "(revision)”" not in text_of(client.get(url("staff-setup", first)))
    first.questions.update(prompt="Why is A* complete?")
    Assignment.objects.filter(pk=first.pk).update(review_by=first.review_by + timedelta(days=2))
    for assignment in (first, revision):
        page = text_of(client.get(url("staff-setup", assignment)))
        assert "opens before" in page
        assert "differ from those" in page
