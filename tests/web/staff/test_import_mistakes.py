"""A preview names what an import would do, and a mistake can be mended."""

from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.marks import rubric_mark
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership, Section, Team
from peerassess.grades.computed import grades_of
from peerassess.lms.merging.merge import merge_students, preview_merge
from peerassess.lms.transfers.models import Transfer
from peerassess.lms.transfers.stages import delete_old_transfers
from peerassess.privacy.erasure import erase
from peerassess.privacy.person import DataSubject
from peerassess.reviews.models import Review, Score, StaffScore
from peerassess.reviews.staff_scores import score_answer
from peerassess.runs.reports import changes_since
from peerassess.submissions.models import Answer, Authorship, Submission
from peerassess.workflows.deleting_questions import contents_of, delete_question
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_member, make_review, make_submission, make_user
from tests.grades.classes import give_score, make_run, release
from tests.pages import text_of

ANSWERS = "Name,Email,Why?\nAna Li,ana@uni.example,because\nBo Ek,bo@uni.example,why not\n"
WITH_SHOE_SIZE = (
    "Name,Email,Why?,Shoe size\nAna Li,ana@uni.example,because,38\nBo Ek,bo@uni.example,why not,44\n"
)
REVIEWS = "grader,answer,score\nana@uni.example,bo@uni.example,4\nvisitor,ana@uni.example,8\n"
STAFF = "answer,score\nana@uni.example,7\nbo@uni.example,5\n"


class Importer:
    def __init__(self, client, course):
        self.client, self.course = client, course

    def preview(self, assignment=None, title="Quiz", **texts):
        route = "staff-setup-import" if assignment else "staff-assignments-import"
        route = "staff-roster-import" if "roster" in texts else route
        fields = {f"{kind}_text": text for kind, text in texts.items()} | {"title": title, "max_score": 10}
        return self.client.post(
            reverse(route, args=[(assignment or self.course).public_id]), fields, follow=True
        )

    def send(self, page, **changes):
        shown = {field.name: field.value() for field in page.context["form"] if field.value() is not None}
        return self.client.post(page.request["PATH_INFO"], shown | changes, follow=True)

    def run(self, assignment=None, **texts):
        transfer = self.send(self.preview(assignment, **texts), confirm="").context["transfer"]
        assert transfer.is_imported, transfer.error
        return transfer

    def taking_back(self, transfer):
        return reverse("staff-import-take-back", args=[self.course.public_id, transfer.pk])

    def take_back(self, transfer):
        return text_of(self.client.post(self.taking_back(transfer), follow=True))


@pytest.fixture
def importer(client_of, instructor):
    return Importer(client_of(instructor), instructor.course)


def named(page):
    text = text_of(page)
    assert all(name in text for each in page.context["names"] for name in each["first"])
    return {each["topic"]: each["first"] for each in page.context["names"]}


def finals(assignment):
    return sorted((grade.final for grade in grades_of(assignment).values()), key=str)


def everything():
    models = (Assignment, Question, Submission, Authorship, Answer, Score, Membership, Team, Section)
    return [list(model.objects.order_by("pk").values()) for model in models] + [
        list(Review.objects.order_by("pk").values("pk", "state")),
        list(StaffScore.objects.order_by("answer").values("answer", "marker", "value", "comment", "origin")),
    ]


def test_a_preview_names_all_that_it_adds_and_whatever_matches_nobody(importer, course):
    make_member(course, name="Ana Li", email="ana@uni.exmaple")
    make_member(course, name="Chloé Dubois")
    reviews = REVIEWS + "visitor,Chloe Dubois,3\nvisitor,Cloe Dubois,2\n"
    page = importer.preview(
        answers=ANSWERS.replace("Why?", "Why?,Total").replace("use", "use,1"), reviews=reviews
    )
    assert named(page) == {
        "lookalikes": ["Ana Li (ana@uni.example) resembles Ana Li (ana@uni.exmaple)"],
        "unmatched": ["Cloe Dubois (Pasted text, row 5)"],
        "guests": ["visitor"],
        "questions": ["Why?"],
        "students": ["Ana Li (ana@uni.example)", "Bo Ek (bo@uni.example)"],
        "authors": ["Ana Li", "Bo Ek", "Chloé Dubois"],
    }
    assert "Columns that are not used: Total" in text_of(page)


def test_a_roster_without_accents_keeps_them(importer, course):
    chloe = make_member(course, name="Chloé Dubois")
    importer.run(roster="name,team\nChloe Dubois,Red")
    assert list(course.members.students().values_list("pk", "name", "team__name")) == [
        (chloe.pk, chloe.name, "Red")
    ]


def test_an_open_assignment_says_who_can_no_longer_hand_in(importer, course):
    make_member(course, name="Ana Li", email="ana@uni.example")
    answers = "answer,text\nana@uni.example,mine"
    assert named(importer.preview(make_assignment(course), answers=answers))["made-final"] == ["Ana Li"]
    assert "made-final" not in named(importer.preview(make_assignment(course, "grading"), answers=answers))


def test_a_stale_preview_imports_nothing_unseen(importer, course):
    ana = make_member(course, name="Ana Li", login="al1")
    page = importer.preview(roster="login,team\nal1,Red")
    Membership.objects.filter(pk=ana.pk).update(login="ali")
    page = importer.send(page, confirm="")
    assert "nothing has been imported" in page.text
    assert (named(page)["students"], course.members.students().count()) == (["al1"], 1)
    assert "The roster is imported" in importer.send(page, confirm="").text


def test_an_older_tab_confirms_no_newer_preview(importer, course):
    ana = make_member(course, name="Ana Li", login="al1")
    older = importer.preview(roster="login,team\nal1,Red")
    Membership.objects.filter(pk=ana.pk).update(login="ali")
    importer.send(older)
    assert "in another tab" in importer.send(older, confirm="").text
    assert course.members.students().count() == 1


def test_a_renamed_question_and_one_called_by_its_place_are_recognized(importer):
    assignment = importer.run(answers=ANSWERS.replace("Why?", "Proof")).assignment
    assignment.questions.update(title="The first proof")
    assert "nothing new" in importer.preview(assignment, answers=ANSWERS.replace("Why?", "Proof")).text
    importer.run(assignment, staff="question,answer,score\nQ1,ana@uni.example,7")
    assert (assignment.questions.count(), StaffScore.objects.count()) == (1, 1)


def test_questions_are_matched_or_left_out_on_the_page(importer):
    reviews = "question,grader,answer,score\nproof,ana@uni.example,bo@uni.example,4"
    page = importer.preview(answers=WITH_SHOE_SIZE, reviews=reviews)
    assert named(page)["questions"] == ["Why?", "Shoe size", "proof"]
    page = importer.send(page, question_1="out", question_2="=Why?")
    assert named(page)["questions"] == ["Why?"]
    importer.send(page, confirm="")
    assert (Question.objects.get().title, Score.objects.get().answer.text) == ("Why?", "why not")


def test_a_question_that_cannot_be_added_can_be_matched(importer, course):
    assignment = make_assignment(course, "grading")
    make_submission(assignment, make_member(course, login="al1"))
    page = importer.preview(assignment, staff="question,answer,score\nproof,al1,7")
    assert "none can be added" in page.text
    importer.send(importer.send(page, question_0="=Question 1"), confirm="")
    assert StaffScore.objects.get().value == 7


@pytest.mark.parametrize("again", [{"title": "Other"}, {"title": "quiz", "answers": ANSWERS + "Cy Um,,so"}])
def test_importing_twice_makes_a_second_assignment_only_if_asked(importer, course, again):
    in_other_tab = importer.preview(answers=ANSWERS)
    importer.run(answers=ANSWERS)
    importer.send(in_other_tab, confirm="")
    page = importer.preview(**{"answers": ANSWERS} | again)
    assert "has the assignment “Quiz” already. These files go into it." in text_of(page)
    assert course.assignments.count() == 1
    importer.send(importer.send(page, second_assignment="on"), confirm="")
    assert course.assignments.count() == 2


def test_a_copy_of_imported_work_has_time_to_hand_in_and_to_review(importer, course):
    original = importer.run(answers=ANSWERS, reviews=REVIEWS).assignment
    fields = {"title": "Again", "course": course.pk, "opens_on": "2031-01-06"}
    importer.client.post(reverse("staff-setup-copy", args=[original.public_id]), fields)
    copy = course.assignments.get(title="Again")
    assert copy.submit_by - copy.opens_at == copy.review_by - copy.submit_by == timedelta(days=7)


def test_taking_imports_back_leaves_the_course_as_it_was(importer, course):
    make_member(course, name="Ana Li", login="al1")
    states, transfers = [], []

    def run(assignment=None, **texts):
        states.append(everything())
        transfers.append(importer.run(assignment, **texts))
        assert everything() != states[-1]
        return transfers[-1].assignment

    run(roster="name,login,email,section,team\nAna Lee,al1,ana@uni.example,Mon,Red\nCy Um,cu,,Mon,Blue")
    assignment = run(answers=ANSWERS + "Di Oh,,hm", reviews=REVIEWS + "visitor,eo,1", staff=STAFF)
    run(roster="name,login\nVi Sitor,visitor\nEd Ox,eo")
    run(
        assignment,
        answers="answer,text\nana@uni.example,since\neo,found",
        reviews=REVIEWS.replace("8", "9") + "cu,bo@uni.example,1",
        staff=STAFF.replace("7", "2"),
        questions="prompt,reference\nWhy not?,So.",
    )
    for transfer in reversed(transfers):
        assert "The import is taken back" in importer.take_back(transfer)
        assert everything() == states.pop()
    assert "The import is taken back" in importer.take_back(transfers[0]), "a second time"


def test_taking_back_a_stray_question_gives_the_class_its_grades_again(importer):
    assignment = importer.run(answers=ANSWERS, staff=STAFF).assignment
    page = importer.preview(assignment, answers=WITH_SHOE_SIZE)
    assert (named(page)["questions"], named(page)["ungraded"]) == (["Shoe size"], ["Ana Li", "Bo Ek"])
    transfer = importer.send(page, confirm="").context["transfer"]
    assert finals(assignment) == [None, None]
    importer.take_back(transfer)
    assert finals(assignment) == [5, 7]


def test_work_done_since_an_import_outlasts_it(importer, instructor, course):
    transfer = importer.run(
        answers=WITH_SHOE_SIZE + "Cy Um,,hm,40\nDi Oh,,so,41\nEd Ox,,no,42",
        reviews="question," + REVIEWS.replace("\na", "\nQ1,a").replace("\nv", "\nQ1,v"),
    )
    assignment = transfer.assignment
    run = make_run(assignment)
    give_score(instructor, Answer.objects.get(text="because"), 9)
    make_review(Submission.objects.get(label="Cy Um"), make_member(course, name="Fay Li"))
    course.members.filter(name="Di Oh").update(user=make_user())
    assert "Kept, because of work done since" in text_of(importer.client.get(importer.taking_back(transfer)))
    assert Answer.objects.count() == 10
    importer.take_back(transfer)
    assert sorted(Answer.objects.values_list("text", flat=True)) == ["38", "40", "because", "hm"]
    assert sorted(map(str, course.members.filter(role="student"))) == ["Ana Li", "Cy Um", "Di Oh", "Fay Li"]
    assert (StaffScore.objects.get().value, Review.objects.get().grader.name) == (9, "Fay Li")
    assert Submission.objects.get(label="ana@uni.example").load == 0
    assert changes_since(run)


def test_a_detail_corrected_since_is_not_restored(importer, course):
    ana = make_member(course, name="Ana", login="al1")
    transfer = importer.run(roster="login,name\nal1,Anna Li")
    Membership.objects.filter(pk=ana.pk).update(name="Ana Li")
    importer.take_back(transfer)
    assert course.members.students().get().name == "Ana Li"


def test_a_row_that_was_merged_since_holds_up_no_taking_back(importer, instructor, course):
    ana, double = make_member(course, name="Ana"), make_member(course, name="Anna", login="al1", user=None)
    Membership.objects.filter(pk=ana.pk).update(login="al0")
    transfer = importer.run(roster="login,name\nal0,Ana Li\nal1,Anna Li")
    for each in (ana, double):
        each.refresh_from_db()
    merge_students(instructor, ana, double, preview_merge(ana, double).fingerprint)
    importer.take_back(transfer)
    assert course.members.students().get().name == "Ana"


def test_an_import_is_not_taken_back_from_under_released_grades(importer, instructor):
    transfer = importer.run(answers=ANSWERS, staff=STAFF)
    release(instructor, transfer.assignment)
    assert "Grades have been released since" in text_of(importer.client.get(importer.taking_back(transfer)))
    importer.client.post(importer.taking_back(transfer))
    assert Answer.objects.count() == 2


def test_an_import_can_be_found_for_two_weeks(importer, course):
    transfer = importer.run(roster="Ana Li")
    with time_machine.travel(timezone.now() + timedelta(days=13)):
        delete_old_transfers()
    assert (
        f"imports/{transfer.pk}/"
        in importer.client.get(reverse("staff-roster-import", args=[course.public_id])).text
    )
    with time_machine.travel(timezone.now() + timedelta(days=15)):
        delete_old_transfers()
    assert not Transfer.objects.exists()


def test_a_stray_question_is_deleted_once_what_goes_with_it_was_seen(importer, instructor, course, client_of):
    ana = make_member(course, name="Ana Li", email="ana@uni.example")
    assignment = importer.run(
        answers=WITH_SHOE_SIZE, staff="question," + STAFF.replace("\na", "\nQ1,a").replace("\nb", "\nQ1,b")
    ).assignment
    stray = assignment.questions.get(title="Shoe size")
    path = reverse("staff-setup-question-delete", args=[assignment.public_id, stray.pk])
    page = importer.client.post(path)
    assert "Answers 2 Peer scores 0 Staff scores 0" in text_of(page)
    for answer in stray.answers.all():
        give_score(instructor, answer, 1)
    release(instructor, assignment)
    page = importer.client.post(path, {"seen": page.context["contents"]})
    assert "Staff scores 2" in text_of(page)
    importer.client.post(path, {"seen": page.context["contents"]})
    assert finals(assignment) == [5, 7]
    assert "Final grade 4 of 10" in text_of(
        client_of(ana).get(reverse("result", args=[assignment.public_id]))
    )


def test_deleting_a_question_recounts_no_erased_comments(importer, instructor, course, admin):
    reviews = (
        "grader,answer,question,score,comment\n"
        "ana@uni.example,bo@uni.example,Q1,4,Say why not\nana@uni.example,bo@uni.example,Q2,4,Big\n"
        "bo@uni.example,ana@uni.example,Q1,8,Too short\nbo@uni.example,ana@uni.example,Q2,8,Small\n"
        "cy@uni.example,ana@uni.example,Q1,8,Fine\ncy@uni.example,ana@uni.example,Q2,8,Tiny feet\n"
    )
    assignment = importer.run(answers=WITH_SHOE_SIZE, reviews=reviews).assignment
    erase(admin, DataSubject(None, [course.members.get(email="bo@uni.example")]))
    stray = assignment.questions.get(title="Shoe size")
    delete_question(instructor, stray, contents_of(stray))
    assert list(Review.objects.order_by("pk").values_list("comment_words", flat=True)) == [4, 3, 1]


def test_an_import_that_changes_only_comments_keeps_the_levels(importer, instructor, course):
    assignment = make_assignment(course, "grading", rubric=True)
    ana, bo = (make_member(course, email=f"{name}@uni.example") for name in ("ana", "bo"))
    work, question = make_submission(assignment, bo), assignment.questions.get()
    mark = rubric_mark(question, [each.levels.first().pk for each in question.criteria.all()])
    make_review(work, ana).scores.update(value=mark.value, levels=mark.levels)
    score_answer(instructor, work.answers.get(), mark)
    for value, levels in [(mark.value, list(mark.levels)), (1.23, [])]:
        columns, row = "answer,score,comment", f"bo@uni.example,{value},New"
        importer.run(
            assignment, reviews=f"grader,{columns}\nana@uni.example,{row}", staff=f"{columns}\n{row}"
        )
        for model in (Score, StaffScore):
            assert model.objects.values_list("comment", "levels").get() == ("New", levels)


def test_the_api_matches_questions_refuses_a_stale_check_and_takes_back(importer, instructor, course):
    caller, here = Caller(instructor), {"course_id": course.public_id}
    here["import_id"] = importer.preview(answers=WITH_SHOE_SIZE).context["transfer"].pk
    checked = caller.do("revise_import", {"questions": [{"name": "Why?", "title": "Why?"}]}, **here)
    assert [(each["title"], each["is_new"]) for each in checked["questions"]] == [
        ("Why?", True),
        ("Shoe size", True),
    ]
    make_member(course, email="bo@uni.example")
    assert caller.do("confirm_import", **here)["state"] == "failed"
    checked = caller.do("revise_import", {}, **here)
    assert {"topic": "students", "count": 1, "first": ["Ana Li (ana@uni.example)"]} in checked["names"]
    stray = {"assignment_id": caller.do("confirm_import", **here)["assignment"]}
    stray["question_id"] = Question.objects.get(title="Shoe size").pk
    assert error_of(caller.send("delete_question", **stray)) == (400, "refused")
    path = "/api/v1/assignments/{assignment_id}/questions/{question_id}/?with_answers=true".format(**stray)
    assert caller.delete(path).status_code == 204
    assert caller.do("take_import_back", **here)["removed"]["members"] == ["Ana Li"]
    assert (course.assignments.count(), error_of(caller.send("take_import_back", **here))) == (
        0,
        (409, "conflict"),
    )
