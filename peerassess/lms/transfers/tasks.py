from celery import shared_task

from peerassess.lms.transfers import jobs
from peerassess.lms.transfers.exports import build_export
from peerassess.lms.transfers.imports import apply_import, check_import
from peerassess.lms.transfers.models import Transfer

STEPS: dict[str, jobs.Work] = {
    Transfer.Step.CHECK: check_import,
    Transfer.Step.IMPORT: apply_import,
    Transfer.Step.EXPORT: build_export,
}


@shared_task
def work_on_transfer(transfer_id: int) -> None:
    jobs.attempt(transfer_id, lambda transfer: STEPS[transfer.step](transfer))


@shared_task
def sweep_transfers() -> None:
    jobs.sweep()
