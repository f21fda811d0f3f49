"""Starting, cancelling and retrying runs. Workers do the rest."""

from importlib.metadata import version
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from clustering import NeedMoreScores
from clustering.finetuning import training_examples
from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership
from peerassess.jobs.attempts import reset_job, send_job
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.models import Score
from peerassess.runs.encoders import FINETUNED, algorithm_of, encoder_name_of, why_unavailable
from peerassess.runs.models import Run, RunKind
from peerassess.runs.snapshots import current_inputs
from peerassess.submissions.models import Answer

MAX_SEED = 2**31 - 1
MAX_GROUPS = 100


@transaction.atomic
def start_run(
    assignment: Assignment,
    kind: str,
    *,
    by: Membership | None = None,
    seed: int = 0,
    grid_search: bool = False,
    groups: int | None = None,
) -> Run:
    """Queue a run with the assignment's methods. If the same run is already waiting, that one is returned."""
    refuse_if_archived(assignment.course)
    if kind not in RunKind.values:
        raise Refused(_("A run is for grading or for clustering."))
    if not 0 <= seed <= MAX_SEED:
        raise Refused(_("The seed must be a whole number from 0 to %(most)s.") % {"most": MAX_SEED})
    if groups is not None and not 1 <= groups <= MAX_GROUPS:
        raise Refused(_("The number of groups must be from 1 to %(most)s.") % {"most": MAX_GROUPS})
    if reason := why_nothing_to_run(assignment, kind):
        raise Refused(reason)
    if kind == RunKind.CLUSTERING and (reason := why_unavailable(encoder_name_of(assignment))):
        raise Refused(reason)

    run_settings = run_settings_for(assignment, kind, grid_search=grid_search, groups=groups) | {"seed": seed}
    if waiting := assignment.runs.filter(state=Run.State.QUEUED, **run_settings).first():
        return waiting
    run = assignment.runs.create(requested_by=by, **run_settings)
    _log(by, gettext_noop("started a run"), run)
    send_job("run", run.pk)
    return run


@transaction.atomic
def cancel_run(run: Run, *, by: Membership | None = None) -> None:
    """Its workers notice at their next heartbeat. Earlier results stay in force."""
    reset_job("run", run.pk)
    active = Run.objects.active().filter(pk=run.pk)
    if not active.update(state=Run.State.CANCELLED, finished_at=timezone.now()):
        raise Conflict(_("This calculation has already ended."))
    _log(by, gettext_noop("cancelled a run"), run)


@transaction.atomic
def retry_run(run: Run, *, by: Membership | None = None) -> None:
    """Queue a failed or cancelled run again, with the same options, on the data as it will be then."""
    refuse_if_archived(run.assignment.course)
    if run.method == FINETUNED and (reason := _why_not_trainable(run.assignment)):
        raise Refused(reason)
    reset_job("run", run.pk)
    ended = Run.objects.filter(pk=run.pk, state__in=[Run.State.FAILED, Run.State.CANCELLED])
    afresh = {"error": "", "queued_at": timezone.now(), "started_at": None, "finished_at": None}
    if not ended.update(state=Run.State.QUEUED, **afresh):
        raise Conflict(_("Only a calculation that failed or was cancelled can be tried again."))
    _log(by, gettext_noop("retried a run"), run)
    send_job("run", run.pk)


def why_not_graded_by_peers(assignment: Assignment) -> str | None:
    if assignment.is_feedback_only:
        return _("This round is for feedback alone, so there are no scores to work out grades from.")
    if not assignment.is_peer_reviewed:
        return _("Staff grade this assignment, so there are no reviews to work out grades from.")
    return None


def why_nothing_to_run(assignment: Assignment, kind: str) -> str | None:
    answers = Answer.objects.in_pool().filter(question__assignment=assignment)
    if kind == RunKind.GRADING and (reason := why_not_graded_by_peers(assignment)):
        return reason
    if not answers.exists():
        return _("There are no final answers yet. Work becomes final when hand-in closes.")
    if kind == RunKind.CLUSTERING:
        if not answers.filter(is_opaque=False).exists():
            return _("None of the answers has any text, so they cannot be compared.")
        return _why_not_trainable(assignment) if encoder_name_of(assignment) == FINETUNED else None
    scores = Score.objects.counted().filter(review__assignment=assignment, answer__in=answers)
    return None if scores.exists() else _("Nobody has finished a review yet.")


def _why_not_trainable(assignment: Assignment) -> str | None:
    try:
        training_examples([current_inputs(each).for_clustering() for each in assignment.questions.all()])
    except NeedMoreScores:
        return _(
            "The method that you chose learns from staff scores. Under Similar answers, score five answers "
            "to each question, or more if they all get the same score."
        )
    return None


def run_settings_for(
    assignment: Assignment, kind: str, *, grid_search: bool = False, groups: int | None = None
) -> dict[str, Any]:
    """The fields of a run that say how to compute it."""
    parameters: dict[str, object]
    if kind == RunKind.GRADING:
        method, parameters = assignment.method, {"use_text": assignment.use_text, "grid_search": grid_search}
    else:
        method = encoder_name_of(assignment)
        parameters = {"algorithm": algorithm_of(assignment), "groups": groups}
    return {"kind": kind, "method": method, "parameters": parameters, "version": version("peerassess")}


def _log(actor: Membership | None, action: str, run: Run) -> None:
    if actor:
        log.record(actor, action, about=run.assignment, after={"run": run.pk, "kind": run.kind})
