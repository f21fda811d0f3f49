from django.utils.translation import gettext as _

import grading
from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.grades.releasing.automatic import why_date_is_too_early
from peerassess.runs.encoders import encoder_name_of, why_unavailable


def _about_revisions(assignment: Assignment) -> list[str]:
    """A revision is a copy, so it does not follow what is changed in its first afterwards."""
    advice, first = [], assignment.revises
    pairs = [(assignment, each) for each in assignment.revisions.all()] + (
        [(first, assignment)] if first else []
    )
    for earlier, later in pairs:
        titles = {"first": earlier, "revision": later}
        deadlines = class_deadlines(earlier)
        if (
            later.opens_at < (deadlines.review_by or deadlines.submit_by)
            and not class_timeline(earlier).is_over
        ):
            advice.append(
                _(
                    "“%(revision)s” opens before “%(first)s” has ended, so some students will have "
                    "no feedback yet."
                )
                % titles
            )
        if later.published_at is None and _prompts(earlier) != _prompts(later):
            advice.append(
                _("The questions of “%(revision)s” differ from those of “%(first)s”. Did you intend that?")
                % titles
            )
    return advice


def _prompts(assignment: Assignment) -> list[str]:
    return list(assignment.questions.values_list("prompt", flat=True))


def advice_on(assignment: Assignment) -> list[str]:
    """What in a set-up is allowed but probably unwise."""
    advice = _about_revisions(assignment)
    if not assignment.released_at and (too_early := why_date_is_too_early(assignment)):
        advice.append(too_early)
    if assignment.rates_teammates and not assignment.has_teammate_ratings:
        advice.append(_("This round has no grades, so teammates will not rate each other."))
    if assignment.is_feedback_only:
        if assignment.late_until and assignment.review_by and assignment.late_until >= assignment.review_by:
            advice.append(_("Late work is accepted after reviewing has closed, so it gets no review."))
        return advice
    if assignment.is_peer_graded:
        if thin := grading.thin_evidence_warning(assignment.reviews_required, assignment.grader_weight / 100):
            advice.append(thin.message)
        if assignment.counts_helpfulness and not assignment.grader_weight:
            advice.append(_("Reviewing has no share of the grade, so helpfulness changes no final grade."))
        if assignment.late_until and assignment.review_by and assignment.late_until >= assignment.review_by:
            advice.append(_("Late work is accepted after reviewing has closed. Staff will have to grade it."))
    if missing := why_unavailable(encoder_name_of(assignment)):
        advice.append(missing)
    return advice
