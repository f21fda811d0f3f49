"""A second course for a release's backup, with the kinds of data that the tour's course lacks."""

from datetime import timedelta
from decimal import Decimal

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from peerassess.assignments.items import staff_mark
from peerassess.assignments.marks import Mark, plain_mark
from peerassess.courses.joining import decline
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.teammates.decisions import change_factor
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.groups.models import Unticked
from peerassess.groups.unticking import keep_unticked
from peerassess.jobs.attempts import do_job_now
from peerassess.lms.merging.merge import merge_students, preview_merge
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.asked_comments import set_prompts, topics_of
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.moderation import remove_reply
from peerassess.reviews.staff_scores import score_answer
from peerassess.reviews.writing import finish_review
from peerassess.runs.execution import execute
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.kept_texts import keep_late_text
from peerassess.submissions.models import CHANGE_NOTE
from peerassess.workflows.item_changes import add_item, delete_item
from peerassess.workflows.moving import move_student, plan_move
from peerassess.workflows.revising import add_revision
from peerassess.workflows.setup import publish
from tests.factories import make_assignment, make_course, make_member
from tests.grades.classes import release
from tests.reviews.commenting import comment, on_words
from tests.submissions import files

NAMES = ["Odalys Fernwick", "Pellam Ashgrove", "Quenby Larkspur", "Rhosyn Tidewell", "Sorrel Winterby"]


def days_ago(days):
    return time_machine.travel(timezone.now() - timedelta(days=days))


class WritingCourse:
    def __init__(self):
        self.course = course = make_course(name="Academic Writing")
        self.instructor = make_member(course, "instructor")
        self.teams = [course.teams.create(name=name) for name in ("Aster", "Birch")]
        self.students = [
            make_member(course, name=name, student_id=f"W{number}", team=self.teams[number // 3])
            for number, name in enumerate(NAMES)
        ]
        self._revise(self._draft())
        self._team_project()
        decline(self.instructor, make_member(course, status="pending"))
        kept, other = self.students[-1], make_member(course, user=None, name="S. Winterby")
        merge_students(self.instructor, kept, other, preview_merge(kept, other).fingerprint)

    def _draft(self):
        """The first student attaches every kind of file, and gets every kind of comment."""
        asking = {"min_comment_words": 3, "asks_criterion_comments": True, "reviews_required": 2}
        with days_ago(40):
            draft = make_assignment(
                self.course, title="Tides", rubric=True, mode="feedback", gives_credit=True, **asking
            )
            draft.questions.update(
                takes_attachments=True, file_kinds=["documents", "pictures", "code", "media"]
            )
            question = draft.questions.get()
            set_prompts(question, ["What is the strongest point?"])
            for name, data in {
                "essay.docx": files.word("The moon pulls the sea."),
                "tides.py": files.program(),
                "project.zip": files.project(),
                "tides.ipynb": files.notebook(),
                "coast.jpg": files.photo(),
                "talk.webm": files.recording(),
            }.items():
                attach(self.students[0], draft, question, SimpleUploadedFile(name, data))
            for student in self.students:
                hand_in(student, draft, {question.pk: "The tides follow the moon."})
        with days_ago(30):
            keep_late_text(self.students[1], draft, {str(question.pk): "The sun matters too."})
            for student in self.students * 2:
                review = lease_review(student, draft)
                for key, anchor in _anchors(review.answers[0]).items():
                    comment(review, f"A comment on {key}.", anchor, key)
                asked = {topic: f"Well done: {topic}" for topic in topics_of(question, draft)}
                finish_review(student, review, {question.pk: Mark(None)}, asked=asked)
        return draft

    def _revise(self, draft):
        """It releases itself, and holds back the second student, who has flagged a review."""
        with days_ago(24):
            revision = add_revision(
                self.instructor,
                draft,
                title="Tides again",
                same_reviewers=True,
                asks_criterion_comments=False,
                helpfulness_weight=40,
                rating_days=4,
            )
            publish(self.instructor, revision)
            question = revision.questions.get()
            for number, student in enumerate(self.students):
                text = "The tides follow the moon" + " and the sun" * number + ". Sorrel grows here."
                texts = {question.pk: text, CHANGE_NOTE: "I added the sun."}
                hand_in(student, revision, texts, kept_words=["Sorrel"])
        with days_ago(13):
            for student in self.students * 2:
                review = lease_review(student, revision)
                place = self.students.index(review.submission.authors.get()) // 2
                levels = tuple(each.levels.all()[place].pk for each in question.criteria.all())
                asked = {question.comment_prompts.get(): "Sorrel makes a better ending."}
                finish_review(student, review, {question.pk: Mark(None, levels)}, ["Sorrel"], asked)
        with days_ago(8):
            for review in revision.reviews.done():
                rate_review(author := review.submission.authors.get(), review, 3)
                reply_to_review(author, review, "That helped.")
            remove_reply(self.instructor, review.ratings.get())
            flagger = self.students[1]
            flag_review(flagger, revision.reviews.done().filter(submission__authors=flagger)[0], "Unfair.")
        revision.auto_release_at = timezone.now()
        revision.save(update_fields=["auto_release_at"])
        do_job_now("auto-release", revision.pk)
        execute(revision.auto_release.run)
        do_job_now("auto-release", revision.pk)
        do_job_now("release", revision.releases.get().pk)
        do_job_now("auto-release", revision.pk)
        revision.review_holds.create(grader=self.students[2], until=revision.review_by)

    def _team_project(self):
        teammates = {"in_teams": True, "rates_teammates": True, "teammate_cap": 30, "teammate_days": 5}
        with days_ago(20):
            project = make_assignment(self.course, title="Harbour", mode="staff", review_by=None, **teammates)
            question = project.questions.get()
            for student in (self.students[0], self.students[3]):
                hand_in(student, project, {question.pk: f"A sea wall, by {student.team}."})
            moved, team = self.students[2], self.teams[1]
            move_student(self.instructor, project, moved, team, plan_move(project, moved, team).fingerprint)
        with days_ago(12):
            pair = self.students[:2]
            for rater in pair:
                rate_teammates(rater, project, {pair[0].pk: 4, pair[1].pk: 2}, "We met only twice.")
        change_factor(self.instructor, project, pair[1], Decimal("0.9"), "Was ill.")
        item = add_item(self.instructor, question, "Names a cost", Decimal(8))
        delete_item(self.instructor, add_item(self.instructor, question, "Has a map", Decimal(1)))
        first, second = question.answers.order_by("pk")
        score_answer(self.instructor, first, staff_mark(project.questions.get(), items=[item.pk]))
        score_answer(self.instructor, second, plain_mark(6))
        keep_unticked(question, Unticked.Place.GROUP, [second.pk])
        release(self.instructor, project)


def _anchors(answer):
    anchors = {"words": on_words("the moon")}
    in_files = {
        "essay.docx": on_words("pulls"),
        "tides.py": {"kind": "lines", "first": 1, "last": 2},
        "coast.jpg": {"kind": "region", "x": 0.1, "y": 0.2, "width": 0.5, "height": 0.5},
        "talk.webm": {"kind": "moment", "seconds": 2},
    }
    for file in answer.attachments.filter(name__in=in_files):
        anchors[file.name.replace(".", "-")] = in_files[file.name] | {
            "attachment": file.public_id,
            "block": 1,
        }
    return anchors
