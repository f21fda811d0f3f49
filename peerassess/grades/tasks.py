from django.utils.translation import gettext_lazy as _

from peerassess.grades.models import Release
from peerassess.grades.releasing import automatic, publishing
from peerassess.jobs.kinds import JobKind

JobKind(
    name="release",
    label=_("Releases of grades"),
    due=publishing.under_way,
    work=publishing.carry_out,
    on_failure=lambda release_id, cause: publishing.stop(release_id, Release.State.FAILED),
)
JobKind(
    name=automatic.JOB,
    label=_("Releases on a date"),
    due=automatic.awaiting_release,
    work=automatic.take_next_step,
    on_failure=automatic.give_up,
)
