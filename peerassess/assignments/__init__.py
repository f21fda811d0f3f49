"""Assignments, questions, rubrics and deadlines."""
