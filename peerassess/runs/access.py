from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment
from peerassess.runs.models import Run
from peerassess.runs.reports import with_progress


def access_run(assignment: Assignment, run_id: int) -> Run:
    return get_object_or_404(with_progress(assignment.runs.all()), pk=run_id)
