"""Work to comment on, and comments as the page's script sends them."""

import json
from datetime import timedelta

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.passage_comments import CommentEdit, save_review_comment, save_staff_comment
from peerassess.submissions.attachments import attach
from peerassess.submissions.handing_in import hand_in
from tests.factories import make_assignment, make_member
from tests.reviews.pages import url

AUTHOR = "Ada Lovelace"


def handed_in(course, text, files=None, **fields):
    """The only answer of an assignment under review."""
    assignment = make_assignment(course, "reviewing", **fields)
    assignment.questions.update(takes_attachments=True, file_kinds=["documents", "pictures", "code", "media"])
    author, question = make_member(course, name=AUTHOR), assignment.questions.get()
    with time_machine.travel(assignment.submit_by - timedelta(days=1)):
        for name, data in (files or {}).items():
            attach(author, assignment, question, SimpleUploadedFile(name, data))
        return hand_in(author, assignment, {question.pk: text}).submission.answers.get()


def review_of(answer, name="Grace Hopper"):
    assignment = answer.question.assignment
    return lease_review(make_member(assignment.course, name=name), assignment)


def on_words(quote, **more):
    return {"kind": "words", "quote": quote} | more


def comment(review, text, anchor, key="one"):
    answer = review.submission.answers.first()
    return save_review_comment(review.grader, review, answer, CommentEdit(key, text, anchor))


def staff_comment(marker, answer, text, anchor, key="one"):
    return save_staff_comment(marker, answer, CommentEdit(key, text, anchor))


def post_comment(client, review, text, anchor, key="one", base=()):
    address = url("reviews-comment", review.assignment, review.public_id, review.answers[0].question_id)
    fields = {"key": key, "text": text, "anchor": json.dumps(anchor), "base": json.dumps(base)}
    return client.post(address, fields, headers={"Accept": "application/json, text/plain"})
