"""A course with something of everything, and a request that succeeds there for each operation."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone

from peerassess.assignments.marks import plain_mark
from peerassess.courses.personal_links import issue_personal_link
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.teammates.decisions import change_factor, fingerprint_of
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.grades.teammates.teams import rated_teams
from peerassess.groups.arranging import split_off
from peerassess.groups.regrouping import catch_up
from peerassess.groups.steps import undo
from peerassess.groups.suggesting import surest_first
from peerassess.jobs.attempts import do_job_now
from peerassess.lms.merging.merge import preview_merge
from peerassess.lms.transfers.imports import confirm_import, start_roster_import
from peerassess.lms.transfers.stages import TransferUpload
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Example
from peerassess.reviews.practice import save_example
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.runs.schedules import add_schedule
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.kept_texts import keep_late_text
from peerassess.workflows.item_changes import add_item, change_item
from peerassess.workflows.moving import plan_move
from peerassess.workflows.question_files import upload_question_file
from peerassess.workflows.revising import add_revision
from peerassess.workflows.setup import publish
from peerassess.workflows.timing import extend_by_days
from tests.api.clients import Caller
from tests.factories import (
    make_assignment,
    make_course,
    make_member,
    make_question,
    make_review,
    make_students,
    make_submission,
    make_user,
)
from tests.grades.classes import give_score, release
from tests.reviews.commenting import comment, on_words, staff_comment
from tests.submissions.files import photo

PEERS = ["Zorvath Quillfeather", "Yselda Brakenmoor", "Xandrel Thistlewick", "Wulfrica Oakenshade"]
ROSTER = b"name,email\nAda Okoye,ada@example.edu\nNobody,not-an-address\n"


@dataclass
class Call:
    role: str
    ids: dict = field(default_factory=dict)
    body: dict | None = None

    def sent_by(self, caller, operation_id):
        for value in (self.body or {}).values():
            if isinstance(value, SimpleUploadedFile):
                value.seek(0)
        with undone():
            return caller.send(operation_id, self.body, **self.ids)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class World:
    """The student has handed in to `open`, holds a review in `reviewing`, and has a grade in `released`."""

    def __init__(self):
        self.course = course = make_course()
        self.instructor = make_member(course, "instructor")
        self.assistant = make_member(course, "assistant")
        self.student = make_member(course, name="Vesna Marigold")
        self.peers = [_planted(course, name) for name in PEERS]
        people = {
            "student": self.student,
            "assistant": self.assistant,
            "instructor": self.instructor,
            "admin": make_user(is_admin=True, can_teach=True),
            "outsider": make_member(make_course(), "instructor", user=make_user(can_teach=True)),
        }
        self.callers = {role: Caller(person) for role, person in people.items()}
        self.calls = self._people() | self._set_up() | self._handing_in() | self._reviewing()
        self.calls |= self._late_texts() | self._moving() | self._grading() | self._grouping()
        self.calls |= self._items()
        self.calls |= self._insight()
        self.calls |= self._revising() | self._teammates() | self._reminding() | self._reusing()
        self.calls |= self._releasing()  # Last, since the others change what a release would show.

    def _people(self):
        instructor, course = self.instructor, {"course_id": self.course.public_id}
        peer = course | {"member_id": self.peers[0].pk}
        unclaimed, invited = (make_member(self.course, user=None) for _ in range(2))
        applicant = course | {"member_id": make_member(self.course, status="pending").pk}
        key = issue_personal_link(instructor, invited).partition("=")[2]
        checked = course | {
            "import_id": start_roster_import(instructor, TransferUpload("class.csv", ROSTER)).pk
        }
        double = make_member(self.course, status="dropped", user=None)
        doubled = course | {"member_id": unclaimed.pk, "other_id": double.pk}
        merge = {"fingerprint": preview_merge(unclaimed, double).fingerprint}
        for name in ("Ben Lindqvist", "Cleo Marsh"):
            late = confirm_import(start_roster_import(instructor, TransferUpload("late.csv", name)))
        imported = course | {"import_id": late.pk}
        answers = SimpleUploadedFile("answers.csv", b"answer,text\na,One\nb,Two\n")
        column = {"file": "roster", "header": "name", "role": "login"}
        owls, _wrens = (self.course.teams.create(name=name) for name in ("Owls", "Wrens"))
        team = course | {"team_id": owls.pk}
        teacher = {"instructor": make_user().username}
        return {
            "get_account": Call("student"),
            "join_course": Call("outsider", body={"key": key}),
            "list_courses": Call("student"),
            "create_course": Call("outsider", body={"name": "Logic"}),
            "get_course": Call("student", course),
            "change_course": Call("instructor", course, {"term": "Spring"}),
            "archive_course": Call("instructor", course),
            "reopen_course": Call("instructor", course),
            "list_members": Call("assistant", course),
            "add_member": Call("instructor", course, {"name": "Ben Lindqvist", "team": "Red"}),
            "get_member": Call("instructor", peer),
            "change_member": Call("instructor", peer, {"section": "B"}),
            "drop_member": Call("instructor", peer),
            "restore_member": Call("instructor", peer),
            "issue_link": Call("instructor", course | {"member_id": unclaimed.pk}),
            "list_teams": Call("assistant", course),
            "rename_team": Call("instructor", team, {"name": "Larks"}),
            "list_applicants": Call("instructor", course),
            "approve_applicant": Call("instructor", applicant, {"member": unclaimed.pk}),
            "decline_applicant": Call("instructor", applicant),
            "check_roster_file": Call("instructor", course, {"roster": SimpleUploadedFile("a.csv", ROSTER)}),
            "check_work_files": Call("instructor", course, {"title": "Quiz", "answers": answers}),
            "get_import": Call("instructor", checked),
            "revise_import": Call("instructor", checked, {"columns": [column]}),
            "confirm_import": Call("instructor", checked),
            "preview_merging_members": Call("instructor", doubled),
            "merge_members": Call("instructor", doubled, merge),
            "list_imports": Call("instructor", course),
            "preview_taking_import_back": Call("instructor", imported),
            "take_import_back": Call("instructor", imported),
            "list_site_courses": Call("admin"),
            "create_course_for": Call("admin", body={"name": "Logic"} | teacher),
            "appoint_instructor": Call("admin", course, teacher),
        }

    def _set_up(self):
        draft = make_assignment(self.course, "draft", questions=2, rubric=True)
        course, ids = {"course_id": self.course.public_id}, {"assignment_id": draft.public_id}
        question, peer = (
            ids | {"question_id": draft.questions.first().pk},
            ids | {"member_id": self.peers[0].pk},
        )
        extend_by_days(self.instructor, draft, self.peers[0], hand_in_days=1)
        dates = {name: getattr(draft, name).isoformat() for name in ("opens_at", "submit_by", "review_by")}
        levels = [{"title": "No", "points": 0}, {"title": "Yes", "points": 2}]
        rubric = [{"title": "Correct", "levels": levels}]
        return {
            "list_assignments": Call("student", course),
            "create_assignment": Call("instructor", course, {"title": "Planning"} | dates),
            "change_assignment": Call("instructor", ids, {"points": 25.5}),
            "delete_assignment": Call("instructor", ids),
            "publish_assignment": Call("instructor", ids),
            "unpublish_assignment": Call("instructor", ids),
            "list_extensions": Call("assistant", ids),
            "give_extension": Call("instructor", peer, {"hand_in_days": 2}),
            "preview_dates": Call("instructor", ids, {"late_penalty": 10}),
            "preview_extension": Call("instructor", peer, {"hand_in_days": 2}),
            "end_extension": Call("instructor", peer),
            "add_question": Call("instructor", ids, {"title": "Proof", "rubric": rubric}),
            "change_question": Call("instructor", question, {"rubric": rubric}),
            "delete_question": Call("instructor", question),
        }

    def _handing_in(self):
        self.open = assignment = make_assignment(self.course, questions=0)
        maze = upload_question_file(self.instructor, SimpleUploadedFile("maze.txt", b"#.#"))
        texts = {"prompt": f"Solve [the maze]({maze.address}).", "reference": "Admissibility."}
        question = make_question(assignment, rubric=True, takes_attachments=True, **texts)
        course = {"course_id": self.course.public_id}
        file = attach(self.student, assignment, question, SimpleUploadedFile("sketch.jpg", photo()))
        receipt = hand_in(self.student, assignment, {question.pk: "It is optimistic."})
        ids, answers = {"assignment_id": assignment.public_id}, [{"question": question.pk, "text": "No."}]
        attached = ids | {"attachment_id": file.public_id}
        tomorrow = timezone.now() + timedelta(days=1)
        schedule = {"schedule_id": add_schedule(assignment, "grading", tomorrow, every=timedelta(hours=1)).pk}
        return {
            "get_assignment": Call("student", ids),
            "list_questions": Call("student", ids),
            "get_question": Call("student", ids | {"question_id": question.pk}),
            "upload_question_file": Call("instructor", course, {"file": SimpleUploadedFile("a.csv", b"1,2")}),
            "download_question_file": Call("student", course | {"file_id": maze.public_id}),
            "get_standing": Call("student", ids),
            "get_draft": Call("student", ids),
            "save_draft": Call("student", ids, {"revision": 1, "answers": answers}),
            "attach_file": Call(
                "student", ids, {"question": question.pk, "file": SimpleUploadedFile("more.jpg", photo())}
            ),
            "detach_file": Call("student", attached),
            "download_attachment": Call("student", attached),
            "download_original": Call("student", attached),
            "get_own_submission": Call("student", ids),
            "get_receipt": Call("student", ids | {"version_id": receipt.public_id}),
            "hand_in": Call("student", ids, {"answers": answers}),
            "list_site_assignments": Call("admin"),
            "list_schedules": Call("admin"),
            "add_schedule": Call(
                "admin",
                body={"assignment": assignment.public_id, "kind": "grading", "at": tomorrow.isoformat()},
            ),
            "delete_schedule": Call("admin", schedule),
            "pause_schedule": Call("admin", schedule),
            "resume_schedule": Call("admin", schedule),
        }

    def _reviewing(self):
        self.reviewing = assignment = make_assignment(self.course, "reviewing", self_assessment=True)
        question, ids = assignment.questions.get(), {"assignment_id": assignment.public_id}
        for author in (self.student, *self.peers):
            make_submission(assignment, author, text=f"It never overestimates. {_signature(author)}")
        example = save_example(
            self.instructor, Example(question=question), "It is fast.", plain_mark(2, "Beside the point.")
        )
        review = ids | {"review_id": lease_review(self.student, assignment).public_id}
        on_answer = review | {"question_id": question.pk}
        written, remark = on_answer | {"comment_id": "new"}, {"text": "Why?", "anchor": on_words("never")}
        for key in ("one", "two"):
            comment(assignment.reviews.get(grader=self.student), "Is that so?", on_words("hidden"), key)
        return {
            "list_review_comments": Call("student", on_answer),
            "put_review_comment": Call("student", written, remark),
            "delete_review_comment": Call("student", on_answer | {"comment_id": "one"}),
            "list_own_reviews": Call("student", ids),
            "start_review": Call("student", ids, {}),
            "get_own_review": Call("student", review),
            "finish_review": Call("student", review, {"marks": [{"question": question.pk, "value": 7.5}]}),
            "decline_review": Call("student", review, {"reason": "Off topic."}),
            "list_examples": Call("student", ids),
            "practise": Call("student", ids | {"example_id": example.public_id}, {"value": 3}),
        }

    def _late_texts(self):
        assignment = make_assignment(self.course, "reviewing")
        for text in ("A moment late.", "A minute late."):
            keep_late_text(self.student, assignment, {str(assignment.questions.get().pk): text})
        ids = {"assignment_id": assignment.public_id}
        return {
            "list_own_kept_texts": Call("student", ids),
            "list_kept_texts": Call("assistant", ids),
            "accept_kept_text": Call("assistant", ids | {"text_id": assignment.kept_texts.first().pk}),
        }

    def _moving(self):
        assignment, team = make_assignment(self.course, in_teams=True), self.course.teams.first()
        ids = {"assignment_id": assignment.public_id, "member_id": self.student.pk}
        assignment.fixed_teams.create(member=self.student, team=self.course.teams.last())
        fingerprint = plan_move(assignment, self.student, team).fingerprint
        return {
            "preview_move": Call("instructor", ids, {"team": team.pk}),
            "move_student": Call("instructor", ids, {"team": team.pk, "fingerprint": fingerprint}),
        }

    def _grading(self):
        self.released = assignment = make_assignment(self.course, "grading", reviews_required=2)
        students, question = [self.student, *self.peers], assignment.questions.get()
        work = [make_submission(assignment, each, text=f"Reason number {each.pk}.") for each in students]
        for place, grader in enumerate(students):
            for step in (1, 2):
                make_review(work[place - step], grader, place + step, comment=_signature(grader))
        answer, received = work[0].answers.get(), list(work[0].reviews.all())
        excluded = make_review(work[1], self.student, excluded_at=timezone.now())
        give_score(self.instructor, work[1].answers.get(), 6, "Half of it.")
        staff_comment(self.assistant, answer, "Which?", on_words("Reason"))
        for each in received:
            each.comments.create(
                answer=answer, text=_signature(each.grader), anchor=answer.comments.first().anchor
            )
        for kind in ("grading", "clustering"):
            run = execute(start_run(assignment, kind))
        released = release(self.instructor, assignment)
        assignment.refresh_from_db()
        flag_review(self.student, received[1], "Rude.")
        rate_review(self.student, received[0], 1)
        reply_to_review(self.student, received[0], f"That is no help. {_signature(self.student)}")
        appeal = raise_appeal(self.student, assignment, question.pk, "See line two.")

        ids = {"assignment_id": assignment.public_id}
        asked, scored = ids | {"question_id": question.pk}, ids | {"answer_id": answer.pk}
        review, grade = ids | {"review_id": received[0].public_id}, ids | {"member_id": self.student.pk}
        waiting = ids | {"run_id": start_run(assignment, "grading").pk}
        failed = ids | {"run_id": assignment.runs.create(kind="grading", state="failed").pk}
        remark = {"text": "Say more.", "anchor": on_words("number")}
        decision = {"reply": "You are right.", "mark": {"value": 9.75}}
        return {
            "get_result": Call("student", ids),
            "rate_review": Call("student", review, {"helpfulness": 3}),
            "flag_review": Call("student", review, {"reason": "It is about another answer."}),
            "raise_appeal": Call("student", ids, {"reason": "I was not late."}),
            "list_submissions": Call("assistant", ids),
            "list_answers": Call("assistant", ids),
            "get_answer": Call("assistant", scored),
            "score_answer": Call("assistant", scored, {"value": 8}),
            "list_passage_comments": Call("assistant", scored),
            "put_staff_comment": Call("assistant", scored | {"comment_id": "new"}, remark),
            "delete_staff_comment": Call("assistant", scored | {"comment_id": "one"}),
            "withdraw_score": Call("assistant", scored),
            "list_reviews": Call("assistant", ids),
            "get_review": Call("assistant", review),
            "exclude_review": Call("assistant", review, {"reason": "Rude."}),
            "download_comments": Call("assistant", ids),
            "remove_reply": Call("assistant", review | grade),
            "restore_reply": Call("assistant", review | grade),
            "restore_review": Call("assistant", ids | {"review_id": excluded.public_id}),
            "list_runs": Call("assistant", ids),
            "start_run": Call("assistant", ids, {"kind": "clustering"}),
            "get_run": Call("assistant", ids | {"run_id": run.pk}),
            "cancel_run": Call("assistant", waiting),
            "retry_run": Call("assistant", failed),
            "list_ranking": Call("assistant", asked),
            "list_graders": Call("assistant", asked),
            "list_grades": Call("assistant", ids),
            "get_grade": Call("assistant", grade),
            "override_grade": Call("instructor", grade | {"part": "final"}, {"value": 5, "reason": "Oral."}),
            "remove_override": Call("instructor", grade | {"part": "final"}),
            "excuse_student": Call("instructor", grade),
            "stop_excusing": Call("instructor", grade),
            "preview_release": Call("instructor", ids),
            "list_releases": Call("assistant", ids),
            "get_auto_release": Call("assistant", ids),
            "get_release": Call("assistant", ids | {"release_id": released.pk}),
            "list_appeals": Call("instructor", ids),
            "decide_appeal": Call("instructor", ids | {"appeal_id": appeal.pk}, decision),
            "list_site_runs": Call("admin"),
            "cancel_site_run": Call("admin", waiting),
            "retry_site_run": Call("admin", failed),
        }

    def _insight(self):
        """Two more weeks, in which two students neither hand in nor review."""
        taking_part = list(
            self.course.members.students().exclude(pk__in=[each.pk for each in self.peers[:2]])
        )
        for _ in range(2):
            assignment = make_assignment(self.course, "grading", rubric=True)
            question, work = (
                assignment.questions.get(),
                [make_submission(assignment, each) for each in taking_part],
            )
            levels = [each.levels.first().pk for each in question.criteria.all()]
            make_review(work[0], taking_part[1]).scores.update(levels=levels)
        course, ids = {"course_id": self.course.public_id}, {"assignment_id": assignment.public_id}
        of_course = ["list_criteria_by_week", "list_slipping_students", "list_idle_reviewers"]
        return {
            **{
                name: Call("assistant", course)
                for name in (*of_course, "list_gradebook", "get_gradebook_averages")
            },
            "get_insight": Call("assistant", ids),
            "get_failed_answers": Call("assistant", ids | {"question_id": question.pk}),
        }

    def _grouping(self):
        question = self.released.questions.get()
        catch_up(question)
        do_job_now("suggestions", question.pk)
        *_, other, last = question.answers.order_by("pk").values_list("pk", flat=True)
        steps = [split_off(self.instructor, question, [last]), split_off(self.assistant, question, [other])]
        taken_back = split_off(self.assistant, question, [other, last])
        undo(self.assistant, question, taken_back.pk)
        ids = {"assignment_id": self.released.public_id}
        asked, group = ids | {"question_id": question.pk}, ids | {"group_id": steps[0].group_id}
        suggested = surest_first(question).first()
        accepted = [{"answer": suggested.answer_id, "value": float(suggested.value)}]
        return {
            "list_groups": Call("assistant", asked),
            "create_group": Call("assistant", asked, {"answers": [last], "name": "Circular"}),
            "rename_group": Call("assistant", group, {"name": "Circular"}),
            "move_answers": Call("assistant", group, {"answers": [other]}),
            "score_together": Call("assistant", asked, {"answers": [other, last], "mark": {"value": 4}}),
            "list_suggestions": Call("assistant", asked),
            "accept_suggestions": Call("assistant", asked, {"suggestions": accepted}),
            "undo_step": Call("assistant", asked | {"step_id": steps[1].pk}),
            "redo_step": Call("assistant", asked | {"step_id": taken_back.pk}),
        }

    def _revising(self):
        revision = add_revision(self.instructor, self.released, mode="feedback")
        publish(self.instructor, revision)
        answer = make_submission(revision, self.student).answers.get()
        ids = {"assignment_id": revision.public_id}
        return {
            "add_revision": Call("instructor", ids, {}),
            "make_final": Call("student", ids),
            "get_earlier_version": Call("assistant", ids | {"answer_id": answer.pk}),
        }

    def _items(self):
        question = self.released.questions.get()
        item = add_item(self.assistant, question, "Omits consistency", Decimal(-2))
        change = change_item(self.assistant, item, points=Decimal(-1))
        asked = {"assignment_id": self.released.public_id, "question_id": question.pk}
        return {
            "list_items": Call("assistant", asked),
            "add_item": Call("assistant", asked, {"text": "No units", "points": -0.5}),
            "change_item": Call("assistant", asked | {"item_id": item.pk}, {"text": "Vague", "points": -3}),
            "delete_item": Call("assistant", asked | {"item_id": item.pk}),
            "change_question_points": Call("assistant", asked, {"points": 4, "items_start": "zero"}),
            "list_item_changes": Call("assistant", asked),
            "undo_item_change": Call("assistant", asked | {"change_id": change.pk}),
        }

    def _teammates(self):
        """Teammates know each other, so the student's are none of the peers."""
        settings = {"mode": "staff", "review_by": None, "in_teams": True, "rates_teammates": True}
        assignment = make_assignment(self.course, "reviewing", **settings)
        # First in the gradebook, so that a page of one row has a team to read, as a full page has.
        teammate = make_member(self.course, name="Abel Norrick")
        own, other = [self.student, teammate], make_students(self.course, 2)
        for name, (first, second) in {"Kites": own, "Swifts": other}.items():
            make_submission(assignment, first, second, team=self.course.teams.create(name=name))
            for rater in (first, second):
                rate_teammates(rater, assignment, {first.pk: 4, second.pk: 2}, "We met twice.")
        change_factor(self.instructor, assignment, other[1], Decimal(1), "Was ill.")
        ids = {"assignment_id": assignment.public_id}
        factor = ids | {"member_id": other[1].pk}
        ratings = [{"member": each.pk, "value": 3} for each in own]
        seen = {"fingerprint": fingerprint_of(rated_teams([assignment]))}
        return {
            "get_teammate_ratings": Call("student", ids),
            "rate_teammates": Call("student", ids, {"ratings": ratings, "note": "We shared it evenly."}),
            "list_rated_teams": Call("assistant", ids),
            "get_teammate_approval": Call("instructor", ids),
            "approve_teammate_factors": Call("instructor", ids, seen),
            "change_teammate_factor": Call("instructor", factor, {"value": 0.9, "reason": "We spoke."}),
            "restore_teammate_factor": Call("instructor", factor),
        }

    def _reminding(self):
        make_member(self.course, user=None, email="dora@example.edu")
        course, ids = {"course_id": self.course.public_id}, {"assignment_id": self.open.public_id}
        return {
            "list_students_behind": Call("assistant", ids),
            "remind_students": Call("assistant", ids, {"task": "hand-in"}),
            "list_students_not_joined": Call("instructor", course),
            "remind_to_join": Call("instructor", course, {}),
        }

    def _reusing(self):
        draft = make_assignment(self.course, "draft", title="Week 1")
        ids = {"assignment_id": draft.public_id}
        asked, source = ids | {"question_id": draft.questions.get().pk}, self.open.questions.get()
        return {
            "repeat_weekly": Call("instructor", ids, {"weeks": 2}),
            "list_reusable_rubrics": Call("instructor", {"course_id": self.course.public_id}),
            "reuse_rubric": Call("instructor", asked, {"question": source.pk}),
        }

    def _releasing(self):
        self.released.refresh_from_db()
        seen = {"fingerprint": preview_release(self.released).fingerprint}
        return {"release_grades": Call("instructor", {"assignment_id": self.released.public_id}, seen)}


def _planted(course, name):
    """A student whose every identifier can be searched for, even the serial number."""
    login, number = name.split()[1].lower() + "7", 770_000 + PEERS.index(name)
    details = {"email": f"{login}@example.edu", "login": login, "student_id": f"S-{number + 110_000}"}
    return make_member(course, pk=number, name=name, **details)


def _signature(member):
    return f"{member.name}, {member.email} {member.student_id}"
