from django.utils.translation import gettext_lazy as _

from peerassess.assignments.question_files import delete_unused_question_files
from peerassess.jobs.kinds import JobKind, repeat
from peerassess.workflows.models import Purge
from peerassess.workflows.pruning import prune_runs
from peerassess.workflows.purge import carry_out_purge
from peerassess.workflows.reminders import queue_reminders

JobKind(
    name="purge", label=_("Deletions of courses"), due=Purge.objects.all, work=carry_out_purge, is_long=True
)
repeat(queue_reminders, seconds=300)
repeat(prune_runs, seconds=300)
repeat(delete_unused_question_files, seconds=3600)
