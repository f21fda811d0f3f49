"""Deleting an archived course for good, in short steps that a second worker can take up."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.accounts.models import User
from peerassess.assignments.question_files import delete_question_files
from peerassess.courses.models import Course
from peerassess.jobs.attempts import Attempt, send_job
from peerassess.refusals import Conflict, Refused
from peerassess.runs.control import cancel_run
from peerassess.runs.encoders import delete_vectors
from peerassess.runs.models import Run
from peerassess.submissions.attachments import delete_attachments
from peerassess.submissions.models import Attachment
from peerassess.transactions import empty_write_ahead_log
from peerassess.workflows.models import Purge

logger = logging.getLogger(__name__)

BATCH = 200


@transaction.atomic
def request_purge(admin: User, course: Course) -> None:
    """The course closes to everyone at once. Its people keep their accounts."""
    if not Course.objects.select_for_update(no_key=True).filter(pk=course.pk).exclude(archived_at=None):
        raise Refused(
            _(
                "Only an archived course can be deleted for good. Its instructor can archive it in its "
                "settings."
            )
        )
    Purge.objects.get_or_create(course=course)
    course.members.update(user=None, erased_at=timezone.now())
    for run in Run.objects.active().filter(assignment__course=course):
        with suppress(Conflict):  # It has just ended.
            cancel_run(run)
    send_job("purge", course.pk)
    logger.info("Admin %s purges course %s", admin.pk, course.pk)


def carry_out_purge(attempt: Attempt) -> None:
    course = Course.objects.get(pk=attempt.subject_id)
    for files in _batches(attempt, Attachment.objects.filter(question__assignment__course=course)):
        delete_attachments(files)
    for files in _batches(attempt, course.question_files.all()):
        delete_question_files(files)
    for assignment in course.assignments.all():
        for work in _batches(attempt, assignment.submissions.all()):
            work.delete()
        delete_vectors(assignment)
    for members in _batches(attempt, course.members.all()):
        members.delete()
    course.delete()
    transaction.on_commit(empty_write_ahead_log)


def _batches(attempt: Attempt, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """The caller deletes each before it asks for the next."""
    while ids := list(rows.values_list("pk", flat=True)[:BATCH]):
        attempt.check()
        yield rows.model.objects.filter(pk__in=ids)
