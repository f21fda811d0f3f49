"""The sweep: whatever is due gets done, though nobody asked, a message was lost or a worker died."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.jobs.attempts import PATIENCE, Attempt, give_up, send_job
from peerassess.jobs.kinds import JobKind, job_kinds
from peerassess.jobs.models import Job

State = Job.State
MAX_RESENDS = 15


def sweep_jobs() -> None:
    for kind in job_kinds().values():
        due, jobs = kind.due_ids(), Job.objects.filter(kind=kind.name)
        known = set(jobs.values_list("subject_id", flat=True))
        if needless := known.difference(due):
            jobs.filter(subject_id__in=needless).exclude(state=State.RUNNING).delete()
        new = (Job(kind=kind.name, subject_id=each) for each in due if each not in known)
        Job.objects.bulk_create(new, ignore_conflicts=True)

    overdue = Job.objects.filter(kind__in=job_kinds(), check_at__lte=timezone.now())
    with transaction.atomic():
        # A worker that hangs while it writes must not hold up the other jobs.
        for job in overdue.exclude(state=State.FAILED).order_by("pk").select_for_update(skip_locked=True):
            if job.state == State.RUNNING:
                Attempt.at(job).break_off(_("The worker stopped responding."))
            else:
                _send_again(job, job_kinds()[job.kind])


def retry_failed_jobs() -> int:
    failed = Job.objects.filter(state=State.FAILED)
    return failed.update(state=State.WAITING, setbacks=0, resends=0, check_at=timezone.now(), cause="")


def _send_again(job: Job, kind: JobKind) -> None:
    if kind.on_failure and job.resends >= MAX_RESENDS:
        give_up(
            job,
            _(
                "The job never started. An admin can see on the status page whether the background processes "
                "are running."
            ),
        )
        return
    # Waiting behind a job that is under way is no fault.
    same_queue = [name for name, other in job_kinds().items() if other.queue == kind.queue]
    job.resends += not Job.objects.filter(kind__in=same_queue, state=State.RUNNING).exists()
    job.state, job.check_at = State.WAITING, timezone.now() + PATIENCE
    job.save()
    send_job(job.kind, job.subject_id)
