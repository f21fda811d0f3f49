"""What can happen in a course. To add something, write a function and give it its weights.

An action notes who is `concerned`, unless that is the whole class. The site may refuse whatever it tries.
"""

from django.utils import timezone

ACTIONS = {}


def action(writing, reviewing, grading, where=lambda history: True):
    """How often it happens before the class's deadline, before that for reviews, and afterwards."""

    def added(function):
        ACTIONS[function] = (writing, reviewing, grading), where
        return function

    return added


def stage_of(history):
    assignment, now = history.assignment, timezone.now()
    return (now > assignment.submit_by) + (now > assignment.review_by)


def weights(history):
    stage = stage_of(history)
    return [by_stage[stage] if where(history) else 0 for by_stage, where in ACTIONS.values()]


def is_without_grades(history):
    return history.assignment.is_feedback_only


def has_grades(history):
    return not is_without_grades(history)
