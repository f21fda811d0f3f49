"""Grades for answers and graders from peer reviews. Needs NumPy and SciPy, and nothing else."""

from grading.engine import grade
from grading.notices import thin_evidence_warning
from grading.options import METHODS, Options
from grading.results import AnswerGrade, GraderGrade, Result
from grading.simulation import simulate

__all__ = [
    "METHODS",
    "AnswerGrade",
    "GraderGrade",
    "Options",
    "Result",
    "grade",
    "simulate",
    "thin_evidence_warning",
]
