"""A course in which one student has left a marker everywhere that a person can."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from io import BytesIO
from itertools import count

import time_machine
from allauth.socialaccount.models import SocialAccount
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import override_settings
from django.utils import timezone
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from peerassess.accounts import links
from peerassess.accounts.tokens import issue_token
from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import Assignment
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Mail, Membership, PersonalLink, Team
from peerassess.grades.appeals import raise_appeal, uphold_grade
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from peerassess.grades.ratings import rate_review, reply_to_review
from peerassess.grades.teammates.decisions import change_factor
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.groups.arranging import rename_group
from peerassess.groups.models import AnswerGroup
from peerassess.groups.regrouping import catch_up
from peerassess.groups.scoring import score_by_hand
from peerassess.lms.lti.models import Platform
from peerassess.lms.transfers.models import Transfer
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.models import Example, PracticeReview
from peerassess.reviews.moderation import exclude_review
from peerassess.runs.control import start_run
from peerassess.runs.encoders import encoder_of
from peerassess.runs.execution import execute
from peerassess.runs.models import Cluster
from peerassess.submissions.attachments import attach
from peerassess.submissions.drafts import save_draft
from peerassess.submissions.handing_in import hand_in
from peerassess.submissions.passages import Passages
from tests.factories import make_assignment, make_member, make_review, make_students
from tests.grades.classes import give_score, release
from tests.reviews.commenting import on_words, staff_comment

serial = count()
TEAM_TEXT = "Our heuristic counts misplaced tiles."


@dataclass
class Planted:
    marker: str
    member: Membership
    teammate: Membership
    others: list
    alone: Assignment
    together: Assignment
    under_way: Assignment


def plant(instructor):
    """The marker is new each time, since the data folder outlives a test."""
    course, marker = instructor.course, f"qzx{next(serial):03}"
    name, words = f"Ada {marker.title()}son", f"{marker}word"
    team = Team.objects.create(course=course, name=f"Team of {name}")
    identifiers = {"email": f"{marker}@example.edu", "login": f"{marker}id", "student_id": f"S{marker}"}
    member = make_member(course, name=name, team=team, **identifiers)
    teammate, others = make_member(course, name="Tom Mate", team=team), make_students(course, 4)
    _plant_account(member, marker)

    with time_machine.travel(timezone.now() - timedelta(days=15)):
        alone = _assignment(course, title="Alone")
        together = _assignment(course, title="Together", in_teams=True, rates_teammates=True)
        _hand_in(member, alone, f"First try: {words}.", _picture(marker))
        _hand_in(member, alone, f"The {words} never overestimates, so {words} is admissible.")
        _hand_in(member, together, f"{TEAM_TEXT} By {name} and Tom Mate.", _picture(marker))
        _hand_in(teammate, alone, "It expands the cheapest node first.")
        for student in others:
            for assignment in (alone, together):
                _hand_in(student, assignment, f"It expands node {student.pk} first, the cheapest.")
        for rater, note in [(member, f"I wrote the {words}."), (teammate, f"{name} was often away.")]:
            rate_teammates(rater, together, {member.pk: 2, teammate.pk: 3}, note)
    own, shared = (each.submissions.get(authors=member) for each in (alone, together))
    own.answers.update(attachment_text=words, is_opaque=False)
    own.answers.get().attachments.update(text=words)
    surname = member.name.split()[-1]
    alone.submissions.filter(pk=own.pk).update(label=member.login, kept_words=[surname])
    together.submissions.filter(pk=shared.pk).update(kept_words=[surname])

    for score, student in enumerate(others[:3], 5):
        make_review(own, student, score, f"You say {words}.")
        make_review(shared, student, score, f"Is this by {name}?")
        make_review(student.submissions.get(assignment=alone), member, score, f"I prefer {words}.")
        make_review(student.submissions.get(assignment=alone), teammate, 9 - score, "Too short.")
    make_review(own, member, kind="self", comment=words)
    member.reviews.update(kept_words=[surname])
    alone.reviews.create(submission=own, grader=others[3], state="expired", draft={"q1-comment": words})
    last = others[3].submissions.get(assignment=alone)
    alone.reviews.create(submission=last, grader=member, state="declined", decline_reason=words)
    example = Example.objects.create(question=alone.questions.get(), text="An example.", value=5)
    PracticeReview.objects.create(example=example, member=member, value=5, comment=words)

    staff_comment(instructor, own.answers.get(), f"Define {words}.", on_words(words))
    staff_comment(instructor, shared.answers.get(), f"He and {name}?", on_words("Tom Mate"))
    for review in (*own.reviews.done(), *shared.reviews.done(), *member.reviews.done()):
        answer = review.submission.answers.get()
        anchor = Passages(answer).checked(on_words(answer.text[-9:]))
        review.comments.create(
            answer=answer, text=name if review.submission == shared else words, anchor=anchor
        )
    give_score(instructor, own.answers.get(), 8, f"What is a {words}?")
    give_score(instructor, shared.answers.get(), 6, f"Well done, {name} and Tom.")
    override_grade(instructor, alone, member, GradeComponent.FINAL, 9, f"Ill with {words}.")
    override_grade(instructor, together, member, GradeComponent.AUTHOR, 7, f"{name} was ill.")
    change_factor(instructor, together, member, Decimal("0.9"), f"Ill with {words}.")
    change_factor(instructor, together, teammate, Decimal("1.1"), f"He stood in for {name}.")
    exclude_review(instructor, member.reviews.done().first(), f"It only says {words}.")
    for assignment in (alone, together):
        execute(start_run(assignment, "grading"))
        release(instructor, assignment)
    _plant_groups(instructor, own, words)
    flag_review(member, own.reviews.done().first(), words)
    flag_review(others[1], member.reviews.done().get(submission__authors=others[1]), f"It says {words}.")
    for author, review, reply in [
        (member, own.reviews.done().first(), f"Thanks for {words}."),
        (member, shared.reviews.done().first(), f"I like {words}."),
        (teammate, shared.reviews.done().first(), f"That part was by {name}."),
        (others[1], member.reviews.done().get(submission__authors=others[1]), f"Why {words}?"),
    ]:
        rate_review(author, review, 2)
        reply_to_review(author, review, reply)
    uphold_grade(instructor, raise_appeal(member, alone, alone.questions.get().pk, words), f"No {words}.")
    raise_appeal(member, alone, None, words)

    under_way = _assignment(course, title="Under way")
    save_draft(member, under_way, {under_way.questions.get().pk: words}, 0)
    attach(member, under_way, under_way.questions.get(), _picture(marker))
    texts = {under_way.questions.get().pk: words}
    member.kept_texts.create(assignment=under_way, reason="late", texts=texts, saved_at=timezone.now())
    _plant_exchanges(instructor, member, marker)
    _plant_platform(instructor, member, alone, marker)
    return Planted(marker, member, teammate, others, alone, together, under_way)


def _assignment(course, **fields):
    assignment = make_assignment(course, reviews_required=3, self_assessment=True, **fields)
    assignment.questions.update(takes_attachments=True)
    return assignment


def _hand_in(member, assignment, text, upload=None):
    question = assignment.questions.get()
    if upload:
        attach(member, assignment, question, upload)
    hand_in(member, assignment, {question.pk: text})


def _picture(marker):
    properties, content = PngInfo(), BytesIO()
    properties.add_text("Author", marker)
    Image.new("RGB", (20, 20)).save(content, "PNG", pnginfo=properties)
    return SimpleUploadedFile(f"{marker}.png", content.getvalue())


def _plant_account(member, marker):
    user = member.user
    user.username, user.verified_login, user.email_is_verified = f"{marker}user", member.login, True
    user.save()
    SocialAccount.objects.create(user=user, provider="sso", uid=marker, extra_data={"name": member.name})
    issue_token(user, f"Laptop of {member}")
    links.new_link(links.Purpose.PASSWORD, user, mailed_to=user.email)
    PersonalLink.objects.create(member=member, key_hash="0", mailed_to=user.email, expires_at=timezone.now())
    with override_settings(SENDS_MAIL=True):
        queue_letters([Letter("news", member, f"For {member}", f"Dear {member}")])
    Mail.objects.update(error=f"No such address: {user.email}")


def _plant_groups(instructor, own, words):
    run, answer = execute(start_run(own.assignment, "clustering")), own.answers.get()
    Cluster.objects.filter(placements__answer=answer).update(phrases=[words], typical=answer)
    catch_up(answer.question)
    for name in (f"Like {own.authors.get()}", f"As {own.authors.get()} says"):
        rename_group(instructor, AnswerGroup.objects.get(placements__answer=answer), name)
    score_by_hand(instructor, answer, plain_mark(8, f"Still no {words}."))
    # The lexical encoder needs no cache, unlike the neural ones.
    cache = encoder_of(run).cache
    cache.mkdir(parents=True, exist_ok=True)
    (cache / "vectors").write_text(words)


def _plant_exchanges(instructor, member, marker):
    noted = {"options": {"author": member.name}, "report": {"added": [member.name]}, "error": member.name}
    transfer = Transfer.objects.create(requested_by=instructor, step="check", state="failed", **noted)
    transfer.files.create(kind="roster", name=f"{marker}.csv", content=member.name.encode())


def _plant_platform(instructor, member, assignment, marker):
    platform = Platform.objects.create(name="Moodle")
    platform.identities.create(subject=marker, user=member.user)
    connection = platform.connections.create(course=member.course, made_by=instructor)
    described = {name: getattr(member, name) for name in ("name", "email", "login", "student_id")}
    connection.enrolments.create(member=member, subject=marker, **described)
    column = connection.columns.create(assignment=assignment)
    column.passbacks.create(member=member, maximum=10, error=f"{marker} is unknown")
