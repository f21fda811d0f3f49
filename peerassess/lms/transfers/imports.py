"""An import's life: files are uploaded and checked, perhaps revised, and then imported whole or not at all.

The transfer's `report` tells what was understood and what changes:

    files     for each: kind, name, columns, error, or else count, sample, skipped and skipped_count
    counts    for each kind of thing: how many are new, changed and the same
    details   the first changes to what was there already
    notes     what else the instructor should know
"""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from peerassess import lms
from peerassess.assignments.models import Assignment
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership
from peerassess.courses.roster import lock_roster
from peerassess.lms.answers import ANSWER_COLUMNS
from peerassess.lms.questions import QUESTION_COLUMNS
from peerassess.lms.rosters import ROSTER_COLUMNS
from peerassess.lms.scores import REVIEW_COLUMNS, STAFF_COLUMNS
from peerassess.lms.transfers import jobs
from peerassess.lms.transfers.changes import MOST_LISTED
from peerassess.lms.transfers.jobs import Upload
from peerassess.lms.transfers.models import File, Kind, Transfer
from peerassess.lms.transfers.plan import Files, Plan, closed_assignment
from peerassess.lms.transfers.progress import report_progress
from peerassess.refusals import Conflict, Refused
from peerassess.tables import TableError

# Kind -> header -> role.
Mappings = Mapping[str, Mapping[str, str]]

READERS: dict[str, Callable[..., lms.Records[Any]]] = {
    Kind.ROSTER: lms.read_roster,
    Kind.QUESTIONS: lms.read_questions,
    Kind.ANSWERS: lms.read_answers,
    Kind.REVIEWS: lms.read_reviews,
    Kind.STAFF: lms.read_staff_scores,
}
ROLES: dict[str, list[str]] = {
    Kind.ROSTER: list(ROSTER_COLUMNS),
    Kind.QUESTIONS: list(QUESTION_COLUMNS),
    Kind.ANSWERS: list(ANSWER_COLUMNS),
    Kind.REVIEWS: list(REVIEW_COLUMNS),
    Kind.STAFF: list(STAFF_COLUMNS),
}
# Beyond this, a step would keep the request waiting for more than a few seconds.
BIG_ROWS = 5_000
SAMPLE_ROWS = 5
_WORKBOOK_PACKING = 5
_READING_SHARE = 0.2


def start_roster_import(actor: Membership, roster: Upload, mappings: Mappings | None = None) -> Transfer:
    return _start(actor, None, {Kind.ROSTER: roster}, {"mappings": mappings or {}})


def start_work_import(
    actor: Membership,
    uploads: Mapping[str, Upload],
    *,
    assignment: Assignment | None = None,
    title: str = "",
    max_score: float = 10,
    enrol: bool = True,
    mappings: Mappings | None = None,
) -> Transfer:
    """Check files, by Kind, for an assignment or for a new one with this title.

    With `enrol`, authors whom a file of answers names and the roster lacks are added to it.
    """
    if not uploads or not set(uploads) <= set(READERS) - {Kind.ROSTER}:
        raise Refused(_("Choose at least one file of answers, reviews, staff scores or questions."))
    if assignment is None and not 0 < len(title.strip()) <= 200:
        raise Refused(_("The new assignment needs a title of at most 200 characters."))
    if assignment is None and not {Kind.ANSWERS, Kind.REVIEWS} & set(uploads):
        raise Refused(_("A new assignment needs a file of answers or of peer reviews."))
    options = {"title": title.strip(), "max_score": max_score, "enrol": enrol, "mappings": mappings or {}}
    return _start(actor, assignment, uploads, options)


def revise_import(
    transfer: Transfer,
    *,
    mappings: Mappings | None = None,
    max_score: float | None = None,
    enrol: bool | None = None,
) -> Transfer:
    """Check the same files again, with what is given here in place of the earlier choices."""
    given = {"mappings": mappings, "max_score": max_score, "enrol": enrol}
    options = transfer.options | {name: value for name, value in given.items() if value is not None}
    if transfer.is_working or transfer.is_imported:
        raise Conflict(_("This import is already under way or done."))
    jobs.move(transfer, Transfer.Step.CHECK, options=options)
    return jobs.begin(transfer, check_import, is_big=options["is_big"])


def confirm_import(transfer: Transfer) -> Transfer:
    if not transfer.awaits_confirmation:
        raise Conflict(_("This import is not waiting to be confirmed."))
    jobs.move(transfer, Transfer.Step.IMPORT)
    rows = sum(file["count"] for file in transfer.report["files"])
    return jobs.begin(transfer, apply_import, is_big=transfer.options["is_big"] or rows > BIG_ROWS)


def check_import(transfer: Transfer) -> None:
    files = _read(transfer)
    _describe(transfer, files, _plan(transfer, files))
    with jobs.finishing(transfer):
        pass


def apply_import(transfer: Transfer) -> None:
    files = _read(transfer)
    with jobs.finishing(transfer):
        # Two imports into one course take turns, and each plans on what the other left.
        lock_roster(transfer.requested_by.course)
        plan = _plan(transfer, files)
        plan.changes.on_progress = lambda share: report_progress(
            transfer, _READING_SHARE + (1 - _READING_SHARE) * share
        )
        plan.save()
        transfer.assignment = plan.assignment
        _describe(transfer, files, plan)
        transfer.files.all().delete()


def _start(
    actor: Membership, assignment: Assignment | None, uploads: Mapping[str, Upload], options: dict[str, Any]
) -> Transfer:
    refuse_if_archived(actor.course)
    size = sum(
        len(each.content) * (_WORKBOOK_PACKING if each.content[:2] == b"PK" else 1)
        for each in uploads.values()
    )
    # Planning loads what the assignment holds already.
    options["is_big"] = size > jobs.BIG_BYTES or bool(
        assignment and assignment.submissions.count() > BIG_ROWS
    )
    with transaction.atomic():
        transfer = actor.transfers.create(assignment=assignment, options=options, step=Transfer.Step.CHECK)
        for kind, upload in uploads.items():
            jobs.store(transfer, kind, upload)
    return jobs.begin(transfer, check_import, is_big=options["is_big"])


def _read(transfer: Transfer) -> Files:
    """Every file is read even if one fails, so that the report has the columns of all."""
    stored = sorted(transfer.files.all(), key=lambda file: Kind.values.index(file.kind))
    files, errors = {}, []
    transfer.report = {"files": []}
    for done, file in enumerate(stored, 1):
        entry: dict[str, Any] = {"kind": file.kind, "name": file.name}
        try:
            files[file.kind] = _records(file, transfer.options)
            columns = files[file.kind].columns
        except TableError as error:
            errors.append(error)
            entry["error"], columns = str(error), getattr(error, "columns", [])
        transfer.report["files"].append(entry | {"columns": [column._asdict() for column in columns]})
        report_progress(transfer, _READING_SHARE * done / len(stored))
    if errors:
        raise errors[0]
    return files


def _records(file: File, options: Mapping[str, Any]) -> lms.Records[Any]:
    scale = {"max_score": options["max_score"]} if file.kind in (Kind.REVIEWS, Kind.STAFF) else {}
    return READERS[file.kind](file.source, file.name, mapping=options["mappings"].get(file.kind), **scale)


def _plan(transfer: Transfer, files: Files) -> Plan:
    actor, options, assignment = transfer.requested_by, transfer.options, transfer.assignment
    if assignment is None and Kind.ROSTER not in files:
        assignment = closed_assignment(actor, options["title"], has_reviews=Kind.REVIEWS in files)
    return Plan(actor, files, assignment, enrol=options.get("enrol", False))


def _describe(transfer: Transfer, files: Files, plan: Plan) -> None:
    for entry in transfer.report["files"]:
        records = files[entry["kind"]]
        skipped = sorted(records.skipped, key=lambda each: each.row or 0)
        entry["count"], entry["skipped_count"] = len(records.rows), len(skipped)
        entry["skipped"] = [each._asdict() for each in skipped[:MOST_LISTED]]
        entry["sample"] = [_sample(row) for row in records.rows[:SAMPLE_ROWS]]
    changes = plan.changes
    counts = {
        what: {key: count[key] for key in ("new", "changed", "same")}
        for what, count in changes.counts.items()
    }
    transfer.report |= {"counts": counts, "details": changes.details, "notes": changes.notes}


def _sample(row: Any) -> dict[str, object]:
    fields = row._asdict()
    if isinstance(row, lms.Student):
        fields = row.person._asdict() | {"team": row.team}
    elif isinstance(row, lms.Answer):
        fields["author"] = row.author.label if row.author else ""
    return {name: value[:200] if isinstance(value, str) else value for name, value in fields.items()}
