"""An export's life: it is requested, built in the request or on a worker, and then downloaded.

The transfer's `report` has `notes`: what the instructor should know about the file.
"""

from decimal import Decimal

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.jobs.attempts import Attempt
from peerassess.lms.formats.downloads import UnclearColumn, UnknownMaxima, fill_download
from peerassess.lms.formats.gradebooks import PLATFORMS, GradeFile, write_gradebook
from peerassess.lms.transfers import stages
from peerassess.lms.transfers.grade_tables import GradeTable
from peerassess.lms.transfers.models import File, Transfer
from peerassess.lms.transfers.run_archive import run_archive
from peerassess.lms.transfers.stages import TransferUpload
from peerassess.refusals import Conflict, Refused
from peerassess.runs.models import Run
from peerassess.tables import Dialect, write_csv, write_xlsx

FORMATS = ("csv", "xlsx", *PLATFORMS)
BIG_GRADES = 3_000
BIG_SNAPSHOT = 20_000


def start_grades_export(
    actor: Membership,
    assignment: Assignment | None,
    file_format: str,
    *,
    released: bool = False,
    download: TransferUpload | None = None,
) -> Transfer:
    """One assignment's grades or, without one, the course's: as they stand, or as students see them.

    A `download` from the platform is filled in, whatever `file_format` says.
    """
    if file_format not in FORMATS:
        raise Refused(_("The format must be one of: %(formats)s.") % {"formats": ", ".join(FORMATS)})
    course = actor.course
    size = course.members.students().count() * (1 if assignment else course.assignments.count())
    options = {"format": file_format, "released": released, "column": ""}
    options["is_big"] = size > BIG_GRADES or bool(download and len(download.content) > stages.BIG_BYTES)
    with transaction.atomic():
        transfer = _create(actor, assignment, options, gettext_noop("exported grades"))
        if download:
            stages.store(transfer, File.DOWNLOAD, download)
    return stages.begin(transfer, is_big=transfer.options["is_big"])


def choose_column(transfer: Transfer, column: str) -> Transfer:
    """Go on with an export that stopped to ask which of `report["choices"]` to fill in."""
    if transfer.state != Transfer.State.FAILED or column not in transfer.report.get("choices", ()):
        raise Refused(_("Choose one of the file's columns."))
    stages.move(transfer, Transfer.Step.EXPORT, options=transfer.options | {"column": column})
    return stages.begin(transfer, is_big=transfer.options["is_big"])


def give_maxima(transfer: Transfer, maxima: list[Decimal]) -> Transfer:
    """Go on with an export that stopped to ask what each of `report["unknown_maxima"]` is out of."""
    given = dict(zip(transfer.report["unknown_maxima"], map(str, maxima), strict=True))
    stages.move(transfer, Transfer.Step.EXPORT, options=transfer.options | {"maxima": given})
    return stages.begin(transfer, is_big=transfer.options["is_big"])


@transaction.atomic
def _create(
    actor: Membership, assignment: Assignment | None, options: dict[str, object], action: str
) -> Transfer:
    log.record(actor, action, about=assignment or "")
    return actor.transfers.create(assignment=assignment, options=options, step=Transfer.Step.EXPORT)


def start_run_export(actor: Membership, run: Run) -> Transfer:
    """What a run read, under pseudonyms, with the command that repeats it."""
    if run.state != Run.State.FINISHED:
        raise Refused(_("Only a finished calculation can be exported."))
    size = sum(question_run.answers + question_run.peer_scores for question_run in run.question_runs.all())
    transfer = _create(actor, run.assignment, {"run": run.pk}, gettext_noop("exported a run's data"))
    return stages.begin(transfer, is_big=size > BIG_SNAPSHOT)


def exported_file(transfer: Transfer) -> File:
    if transfer.state != Transfer.State.DONE:
        raise Conflict(transfer.error or _("The file is not ready yet."))
    return transfer.files.get(kind=File.RESULT)


def build_export(transfer: Transfer, attempt: Attempt) -> None:
    transfer.report = {}
    make_file = _run_file if "run" in transfer.options else _grades_file
    name, (content, notes) = make_file(transfer, attempt)
    with stages.finishing(transfer, attempt):
        transfer.files.all().delete()
        transfer.files.create(kind=File.RESULT, name=name, content=content)
        transfer.report = {"name": name, "notes": notes}


def _run_file(transfer: Transfer, attempt: Attempt) -> tuple[str, tuple[bytes, list[str]]]:
    run = Run.objects.filter(pk=transfer.options["run"]).first()
    if run is None:
        raise Refused(_("The calculation has been deleted."))
    return f"run-{run.pk}.zip", run_archive(run, attempt.report)


def _grades_file(transfer: Transfer, attempt: Attempt) -> tuple[str, GradeFile]:
    options, assignment, course = transfer.options, transfer.assignment, transfer.requested_by.course
    table = GradeTable(course, assignment, released=options["released"], on_progress=attempt.report)
    stem = slugify(str(assignment or course), allow_unicode=True)[:80] or "course"
    file_format = options["format"]
    if download := transfer.files.filter(kind=File.DOWNLOAD).first():
        maxima = {header: Decimal(points) for header, points in options.get("maxima", {}).items()}
        try:
            filled = fill_download(
                table.gradebook(), download.source, download.name, column=options["column"], maxima=maxima
            )
        except UnclearColumn as error:
            transfer.report = {"choices": error.choices if assignment else []}
            raise
        except UnknownMaxima as error:
            transfer.report = {"unknown_maxima": error.headers}
            raise
        # Blackboard's ".xls" is text, and goes back as it came.
        suffix = "xls" if download.name.lower().endswith(".xls") else "csv"
        return f"{stem}-filled-in.{suffix}", filled
    if file_format in PLATFORMS:
        return f"{stem}-{file_format}.csv", write_gradebook(table.gradebook(), file_format)
    header, rows = table.plain()
    if file_format == "xlsx":
        return f"{stem}-grades.xlsx", GradeFile(write_xlsx(header, rows, "Grades"), [])
    # Without the byte order mark, Excel misreads accents.
    return f"{stem}-grades.csv", GradeFile(write_csv(header, rows, Dialect(encoding="utf_8_sig")), [])
