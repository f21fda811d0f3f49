"""Rewriting stored text in place: to nothing, or with a name masked. No number is touched."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from peerassess.courses.models import Event, Membership
from peerassess.grades.models import Appeal, Override, ReleasedGrade
from peerassess.grades.sheets import Sheet, pinned_sheet
from peerassess.reviews.models import Flag, Score, StaffScore
from peerassess.submissions.models import Submission

Rewrite = Callable[[str], str]


def blank(text: str) -> str:
    return ""


def rewrite_rows(rows: QuerySet[Any], rewrite: Rewrite, *fields: str) -> None:
    """Each field holds a text, or a dict of texts."""
    for pk, *values in rows.values_list("pk", *fields):
        rewritten = [_rewritten(value, rewrite) for value in values]
        if rewritten != values:
            rows.model.objects.filter(pk=pk).update(**dict(zip(fields, rewritten, strict=True)))


def rewrite_work(work: Submission, rewrite: Rewrite) -> None:
    """Its every version, and all that was said about it, which may quote it."""
    rewrite_rows(work.answers.all(), rewrite, "text", "attachment_text")
    rewrite_rows(work.versions.all(), rewrite, "texts")
    rewrite_rows(work.reviews.all(), rewrite, "draft", "decline_reason")
    rewrite_rows(Score.objects.filter(answer__submission=work), rewrite, "comment")
    rewrite_rows(StaffScore.objects.filter(answer__submission=work), rewrite, "comment")
    rewrite_rows(Flag.objects.filter(review__submission=work), rewrite, "reason")
    rewrite_rows(Appeal.objects.filter(answer__submission=work), rewrite, "reason", "reply")
    if rewrite(work.label) != work.label:
        Submission.objects.filter(pk=work.pk).update(label=work.public_id)

    def amended(sheet: Sheet) -> Sheet:
        feedback = (replace(each, comment=rewrite(each.comment)) for each in sheet.feedback)
        return replace(sheet, feedback=tuple(each for each in feedback if each.comment or each.levels))

    _amend(ReleasedGrade.objects.filter(assignment=work.assignment_id, member__submissions=work), amended)


def rewrite_reasons(members: QuerySet[Membership], rewrite: Rewrite) -> None:
    """The reasons that staff gave for what they decided about these people."""
    rewrite_rows(Override.objects.filter(member__in=members), rewrite, "reason")
    rewrite_rows(Event.objects.filter(subject__in=members).exclude(reason=""), rewrite, "reason")
    rewrite_rows(Appeal.objects.filter(member__in=members, answer=None), rewrite, "reason", "reply")

    def amended(sheet: Sheet) -> Sheet:
        overrides = sheet.grade.overrides
        overrides = {part: replace(each, reason=rewrite(each.reason)) for part, each in overrides.items()}
        return replace(sheet, grade=replace(sheet.grade, overrides=overrides))

    _amend(ReleasedGrade.objects.filter(member__in=members), amended)


def _rewritten(value: str | dict[str, str], rewrite: Rewrite) -> str | dict[str, str]:
    if isinstance(value, str):
        return rewrite(value)
    return {key: rewritten for key, text in value.items() if (rewritten := rewrite(text))}


def _amend(pins: QuerySet[ReleasedGrade], amended: Callable[[Sheet], Sheet]) -> None:
    """A pinned copy changes as its source did, so the next release finds nothing new in it."""
    for pin in pins:
        sheet = amended(pinned_sheet(pin))
        pin.sheet, pin.digest = sheet.as_json(), sheet.digest
        pin.save(update_fields=["sheet", "digest"])
