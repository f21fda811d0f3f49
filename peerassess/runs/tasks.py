from django.utils.translation import gettext_lazy as _

from peerassess.jobs.kinds import JobKind, repeat
from peerassess.runs import execution
from peerassess.runs.models import Run
from peerassess.runs.schedules import start_due_runs
from peerassess.runs.storing import discard_abandoned_results

JobKind(
    name="run",
    label=_("Calculations of grades and of similar answers"),
    due=Run.objects.active,
    work=execution.work,
    on_start=execution.mark_running,
    on_interruption=execution.mark_waiting,
    on_failure=execution.mark_failed,
    has_spare_work=lambda run_id: execution.waiting_questions(run_id).exists(),
    is_long=True,
)
repeat(start_due_runs, seconds=5)
repeat(discard_abandoned_results, seconds=300)
