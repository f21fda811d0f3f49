from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment
from peerassess.runs.models import Run


def access_run(assignment: Assignment, run_id: int) -> Run:
    return get_object_or_404(assignment.runs, pk=run_id)
