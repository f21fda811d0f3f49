from datetime import timedelta

import pytest
from django.utils import timezone

from peerassess.assignments.models import Assignment
from peerassess.lms.transfers import jobs
from peerassess.lms.transfers.imports import apply_import, confirm_import
from peerassess.lms.transfers.models import File, Transfer
from peerassess.lms.transfers.progress import clear_progress, percent_done
from peerassess.lms.transfers.tasks import sweep_transfers, work_on_transfer
from peerassess.refusals import Conflict

ANSWERS = "answer,text\na,one\nb,two\n"


@pytest.fixture
def queued(check_work, monkeypatch):
    """An import that was confirmed and waits for a worker."""
    monkeypatch.setattr(jobs, "BIG_BYTES", 10)
    transfer = check_work(answers=ANSWERS)
    assert transfer.is_working
    work_on_transfer(transfer.pk)
    transfer.refresh_from_db()
    return confirm_import(transfer)


def test_task_delivered_twice_imports_once(queued):
    assert (queued.is_working, Assignment.objects.count()) == (True, 0)
    work_on_transfer(queued.pk)
    work_on_transfer(queued.pk)
    assert Assignment.objects.get().submissions.count() == 2


def test_second_confirmation_is_refused(check_work):
    transfer = check_work(answers=ANSWERS)
    confirm_import(transfer)
    with pytest.raises(Conflict):
        confirm_import(transfer)


def test_progress_shows_during_the_import(queued):
    seen = []

    def watched(transfer):
        seen.append(percent_done(transfer))
        apply_import(transfer)
        seen.append(percent_done(transfer))

    jobs.attempt(queued.pk, watched)
    queued.refresh_from_db()
    assert (seen, percent_done(queued)) == ([0, 100], None)


def test_overtaken_attempt_stores_nothing(queued):
    def overtaken(transfer):
        clear_progress(transfer)
        work_on_transfer(transfer.pk)
        apply_import(transfer)

    jobs.attempt(queued.pk, overtaken)
    queued.refresh_from_db()
    assert (queued.is_imported, Assignment.objects.count()) == (True, 1)


def test_lost_task_is_sent_again(queued, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as sent:
        sweep_transfers()
        Transfer.objects.update(sent_at=timezone.now() - timedelta(minutes=6))
        sweep_transfers()
        sweep_transfers()
    assert len(sent) == 1


def test_work_that_keeps_breaking_off_fails_visibly(queued):
    for _ in range(jobs.MAX_TRIES):
        jobs.attempt(queued.pk, lambda transfer: None)
    work_on_transfer(queued.pk)
    queued.refresh_from_db()
    assert ("interrupted" in queued.error, Assignment.objects.count()) == (True, 0)


def test_files_are_forgotten_after_a_day(queued):
    Transfer.objects.update(created_at=timezone.now() - timedelta(hours=25))
    sweep_transfers()
    assert (Transfer.objects.count(), File.objects.count()) == (0, 0)
