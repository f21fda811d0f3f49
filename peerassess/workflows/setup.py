"""Creating an assignment, changing its settings, and opening it to students."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.forms.models import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

import clustering
import grading
from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.grades.releasing.automatic import check_release_date
from peerassess.markup import check_markdown
from peerassess.refusals import Refused, refuse_if_invalid
from peerassess.reviews.models import StaffScore

# Both papers' own methods.
AS_PUBLISHED = {"method": "factorization", "encoder": "xlm-r-finetuned", "algorithm": "spectral"}
UNLOGGED = ["instructions", "published_at", "released_at", "created_at"]


@transaction.atomic
def create_assignment(instructor: Membership, **settings: object) -> Assignment:
    assignment = Assignment(course=instructor.course, **settings)
    _check(assignment)
    check_release_date(assignment)
    assignment.save()
    log.record(instructor, gettext_noop("created an assignment"), about=assignment)
    return assignment


@transaction.atomic
def change_settings(instructor: Membership, assignment: Assignment, **settings: object) -> Assignment:
    """Callers use `workflows.timing.change_assignment`, which also moves the work that follows the dates."""
    changed = Assignment.objects.select_for_update(no_key=True).get(pk=assignment.pk)
    before, instructions = model_to_dict(changed, exclude=UNLOGGED), changed.instructions
    if settings.get("in_teams") is False:
        settings.setdefault("rates_teammates", False)
    for name, value in settings.items():
        setattr(changed, name, value)
    _check(changed)
    after = {name: value for name, value in model_to_dict(changed, before).items() if value != before[name]}
    if "auto_release_at" in after:
        check_release_date(changed)
    if after.get("same_reviewers") and changed.revises_id is None:
        raise Refused(_("Only a revision can ask the same reviewers again."))
    if "in_teams" in after and changed.submissions.exists():
        raise Refused(
            _("Work has been handed in, so it is too late to change whether teams hand in together.")
        )
    # A draft belongs to a student or to a team, and the other kind would not find it.
    if "in_teams" in after and changed.drafts.filter(~Q(texts={}) | Q(attachments__isnull=False)).exists():
        raise Refused(_("Students have drafts, so it is too late to change whether teams hand in together."))
    if "mode" in after and changed.reviews.exists():
        raise Refused(_("Students have begun to review, so it is too late to change who grades."))
    if "mode" in after and Assignment.Mode.FEEDBACK in (before["mode"], changed.mode):
        scores = StaffScore.objects.filter(answer__question__assignment=changed)
        if scores.exists() or changed.released_grades.exists():
            raise Refused(_("Grading has begun, so it is too late to change whether there are grades."))
    if after.get("gives_credit") is False and changed.is_feedback_only and changed.released_grades.exists():
        raise Refused(_("The credit has been released, so it is too late to give none."))
    changed.save(update_fields=settings)
    if changed.instructions != instructions:
        log.record(instructor, gettext_noop("changed the instructions"), about=changed)
    if after:
        before = {name: before[name] for name in after}
        log.record(instructor, gettext_noop("changed the set-up"), about=changed, before=before, after=after)
    return changed


@transaction.atomic
def publish(instructor: Membership, assignment: Assignment) -> None:
    """Students see it from its opening time on."""
    if assignment.published_at:
        return
    if not assignment.questions.exists():
        raise Refused(_("Add a question first."))
    if assignment.in_teams and not assignment.course.teams.exists():
        raise Refused(_("Teams hand in together, but the course has none. Form them on the People page."))
    assignment.published_at = timezone.now()
    assignment.save(update_fields=["published_at"])
    log.record(instructor, gettext_noop("published an assignment"), about=assignment)


@transaction.atomic
def unpublish(instructor: Membership, assignment: Assignment) -> None:
    if assignment.submissions.exists():
        raise Refused(_("Work has been handed in, so the assignment cannot become a draft again."))
    assignment.published_at = None
    assignment.save(update_fields=["published_at"])
    log.record(instructor, gettext_noop("made an assignment a draft again"), about=assignment)


def refuse_far_dates(*dates: datetime | None) -> None:
    # Near the ends of the calendar, a grace period or a time zone would make a date overflow.
    if any(date and not 2000 <= date.year <= 2200 for date in dates):
        raise Refused(_("Dates must lie in the years from 2000 to 2200."))


def _check(assignment: Assignment) -> None:
    refuse_far_dates(assignment.opens_at, assignment.submit_by, assignment.review_by, assignment.late_until)
    refuse_far_dates(assignment.auto_release_at)
    refuse_if_invalid(assignment)
    check_markdown(assignment.instructions)
    for value, known in (
        (assignment.method, grading.METHODS),
        (assignment.algorithm, ("", *clustering.ALGORITHMS)),
    ):
        if value not in known:
            names = ", ".join(filter(None, known))
            raise Refused(_("“%(value)s” is none of: %(names)s.") % {"value": value, "names": names})
