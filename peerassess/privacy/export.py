"""A copy of what the site holds about one person: data.json and their files, in a ZIP file.

It is handed to them, so it names no classmate, and holds no grade or feedback that is not released.
"""

import json
from collections.abc import Iterable
from shutil import copyfileobj
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from peerassess.accounts.models import User
from peerassess.assignments.models import Assignment, Level, RubricItem
from peerassess.assignments.teams import held_by
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.grades.releasing.pinned import PinnedItem
from peerassess.grades.releasing.results import result_for
from peerassess.privacy.comments import comments_received, comments_written
from peerassess.privacy.person import DataSubject
from peerassess.reviews.models import Flag, Review
from peerassess.reviews.received_ratings import ratings_received
from peerassess.submissions.drafts import draft_of
from peerassess.submissions.models import CHANGE_NOTE, Attachment, Draft, Version

ACCOUNT = ["username", "name", "email", "email_is_verified", "verified_login", "is_admin", "can_teach"]
ACCOUNT += ["wants_mail", "date_joined", "last_login"]
IDENTITY = ["name", "email", "login", "student_id"]
Data = dict[str, Any]


def export_own_data(person: DataSubject, file: IO[bytes]) -> None:
    _write(person, [_place(member) for member in person.places], file)


def export_for_admin(person: DataSubject, file: IO[bytes]) -> None:
    """It adds what staff have recorded about them, released or not."""
    for member in person.places:
        log.record_by_admin(member.course, gettext_noop("exported a person's data"), subject_id=member.pk)
    _write(person, [_place(member) | _staff_records(member) for member in person.places], file)


def _write(person: DataSubject, places: list[Data], file: IO[bytes]) -> None:
    account = _account(person.account) if person.account else None
    data = {"exported_at": timezone.now(), "account": account, "courses": places}
    with ZipFile(file, "w") as archive:
        text = json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        archive.writestr("data.json", text, ZIP_DEFLATED)
        for member in person.places:
            for upload in _uploads(member):
                with (
                    default_storage.open(upload.original_path) as stored,
                    archive.open(_path(upload), "w", force_zip64=True) as to,
                ):
                    copyfileobj(stored, to)


def _account(user: User) -> Data:
    return {name: getattr(user, name) for name in ACCOUNT} | {
        "identities": list(user.socialaccount_set.values("provider", "uid", "extra_data")),  # type: ignore[attr-defined]
        "platforms": list(user.platform_identities.values("platform__name", "subject")),
        "api_tokens": list(user.tokens.values("name", "created_at", "expires_at")),
        # A letter is for whoever reads that mailbox, which the account may not have proved to be its own.
        "mail": list(user.mail.values("address", "subject", "state", "queued_at")),
        "declined_requests": list(user.declined_requests.values("course__name", "declined_at")),
    }


def _place(member: Membership) -> Data:
    assignments = member.course.assignments.filter(published_at__isnull=False)
    return {
        "course": member.course.name,
        "term": member.course.term,
        **{name: getattr(member, name) for name in ["role", "status", *IDENTITY]},
        "section": member.section and member.section.name,
        "team": member.team and member.team.name,
        "on_the_platform": list(member.enrolments.filter(is_confirmed=True).values("subject", *IDENTITY)),
        "assignments": [
            {"title": each.title} | data for each in assignments if (data := _assignment(member, each))
        ],
    }


def _assignment(member: Membership, assignment: Assignment) -> Data:
    """Only the parts that hold something."""
    titles = {str(pk): title for pk, title in assignment.questions.values_list("pk", "title")}
    titles[str(CHANGE_NOTE)] = "What was changed in this revision"
    levels = Level.objects.filter(criterion__question__assignment=assignment).select_related("criterion")
    level_names = {level.pk: f"{level.criterion}: {level}" for level in levels}

    def answers(texts: dict[str, str]) -> list[Data]:
        return [{"question": titles.get(pk), "text": text} for pk, text in texts.items()]

    def copy_of(work: Draft | Version) -> Data:
        return {
            "answers": answers(work.texts),
            "files": [_path(each) for each in work.attachments.defer("text")],
        }

    def marks(rows: QuerySet[Any], question: str, *more: str) -> list[Data]:
        fields = ("value", "levels", "comment", *more)
        found = rows.order_by("pk").values(*fields, question=F(f"{question}__title"))
        return [each | {"levels": [level_names.get(pk) for pk in each["levels"]]} for each in found]

    def staff_scores() -> list[Data]:
        scores = member.staff_scores.filter(answer__question__assignment=assignment)
        items = RubricItem.objects.live().filter(question__assignment=assignment).in_bulk()
        return [
            each | {"items": _items(items[pk] for pk in each["items"] if pk in items)}
            for each in marks(scores, "answer__question", "items")
        ]

    def review(each: Review) -> Data:
        facts = ("kind", "state", "finished_at", "excluded_at", "decline_reason", "draft", "kept_words")
        return {name: getattr(each, name) for name in facts} | {
            "scores": marks(each.scores.all(), "answer__question"),
            "rating": vars(received[each.public_id]) if each.public_id in received else None,
        }

    received = ratings_received(member, assignment)
    ratings = member.ratings.filter(review__assignment=assignment)
    work = assignment.submissions.filter(authors=member).first()
    flags = Flag.objects.filter(raised_by=member, review__assignment=assignment)
    extensions = held_by(assignment.extensions.all(), [member])
    parts = {
        "drafts": [
            copy_of(each) | {"saved_at": each.saved_at, "last_edits": each.history}
            for each in _drafts(member, assignment)
        ],
        "kept_texts": [
            {"answers": answers(each.texts), "saved_at": each.saved_at, "reason": each.reason}
            for each in assignment.kept_texts.filter(member=member)
        ],
        "team": list(assignment.fixed_teams.filter(member=member).values(name=F("team__name"))),
        "hand_ins": [
            copy_of(each) | {"receipt": each.public_id, "handed_in_at": each.handed_in_at}
            for each in _versions(member).filter(submission__assignment=assignment)
        ],
        "answers": work and list(work.answers.values("text", question_title=F("question__title"))),
        "kept_words": work and work.kept_words,
        "last_review_kept": list(member.review_holds.filter(assignment=assignment).values("until")),
        "extensions": list(extensions.values("submit_by", "review_by", "waives_penalty")),
        "practice": marks(
            member.practice_reviews.filter(example__question__assignment=assignment), "example__question"
        ),
        "reviews_written": [review(each) for each in member.reviews.filter(assignment=assignment)],
        "scores_given_as_staff": staff_scores(),
        "ratings_given": list(
            ratings.values("helpfulness", "counted_helpfulness", "reply", "reply_removed_at")
        ),
        "comments_written": comments_written(member, assignment),
        "comments_received": comments_received(member, assignment),
        "teammate_ratings_given": _teammate_ratings(member, assignment),
        "flags_raised": list(flags.values("reason", "raised_at", "resolved_at")),
        "result": _result(member, assignment, level_names),
    }
    return {name: part for name, part in parts.items() if part}


def _teammate_ratings(member: Membership, assignment: Assignment) -> list[Data]:
    """Only those that they gave: what teammates said of them is the teammates' own."""
    return [
        {
            "note": each.note,
            "saved_at": each.saved_at,
            "of_self": list(each.teammate_ratings.filter(member=member).values_list("value", flat=True)),
            "of_teammates": sorted(
                each.teammate_ratings.exclude(member=member).values_list("value", flat=True)
            ),
        }
        for each in member.team_assessments.filter(submission__assignment=assignment)
    ]


def _result(member: Membership, assignment: Assignment, level_names: dict[int, str]) -> Data | None:
    result = result_for(assignment, member)
    if result is None:
        return None

    def said(comment: str, levels: tuple[int, ...]) -> Data:
        return {"levels": [level_names.get(pk) for pk in levels], "comment": comment}

    return {
        **{name: getattr(result, name) for name in ("author", "grader", "final", "points")},
        "helpfulness": result.grade.helpfulness,
        "teammate_factor": result.grade.teammate_factor,
        "accuracy_reason": result.accuracy_reason and str(result.accuracy_reason.label),
        "overrides": {
            part: {"value": each.value, "reason": each.reason}
            for part, each in result.grade.overrides.items()
        },
        "answers": [
            {
                "question": answer.question.title,
                "grade": answer.grade.value,
                "from_staff": [
                    said(each.comment, each.levels)
                    | {"items": _items(each.tally.ticked if each.tally else ())}
                    for each in answer.staff_feedback
                ],
                "from_peers": [
                    {"value": mark.value} | said(mark.comment, mark.levels)
                    for review in result.reviews
                    for mark in review.marks
                    if mark.question_id == answer.question.pk
                ],
            }
            for answer in result.answers
        ],
        "appeals": [
            vars(each) | {"question": each.question and each.question.title} for each in result.appeals
        ],
    }


def _items(ticked: Iterable[RubricItem | PinnedItem]) -> list[Data]:
    return [{"text": item.text, "points": item.points} for item in ticked]


def _staff_records(member: Membership) -> Data:
    assignment = F("assignment__title")
    return {
        "overrides": list(member.overrides.values("part", "value", "reason", title=assignment)),
        "log": list(
            member.events.order_by("pk").values("at", "action", "about", "before", "after", "reason")
        ),
    }


def _drafts(member: Membership, assignment: Assignment) -> QuerySet[Draft]:
    shared = draft_of(member, assignment)
    return assignment.drafts.filter(Q(member=member) | Q(pk=shared and shared.pk))


def _versions(member: Membership) -> QuerySet[Version]:
    """Of a team that they have left, only the hand-ins that name them."""
    own = Q(submission__in=member.authorships.values("submission"))
    return Version.objects.filter(own | Q(pk__in=member.versions.values("pk")))


def _uploads(member: Membership) -> QuerySet[Attachment]:
    in_teams = member.course.assignments.filter(in_teams=True)
    shared = [draft for each in in_teams for draft in _drafts(member, each)]
    theirs = Q(uploaded_by=member) | Q(versions__in=_versions(member)) | Q(draft__in=shared)
    return (
        Attachment.objects.filter(theirs, question__assignment__course=member.course).defer("text").distinct()
    )


def _path(upload: Attachment) -> str:
    return f"files/{upload.public_id}-{upload.name.replace(chr(92), '_')}"
