"""What a new assignment is for, and the settings, question and rubric that it therefore starts with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from peerassess.assignments.models import Assignment
from peerassess.assignments.starters import starter_rubrics
from peerassess.courses.models import Membership
from peerassess.workflows.questions import add_question
from peerassess.workflows.revising import add_revision
from peerassess.workflows.setup import create_assignment

Mode = Assignment.Mode


@dataclass(frozen=True)
class AssignmentPurpose:
    title: StrOrPromise
    summary: StrOrPromise
    starter: str  # A key of `starter_rubrics`.
    prompt: StrOrPromise
    settings: dict[str, Any] = field(default_factory=dict)
    comment_prompts: Sequence[StrOrPromise] = ()
    has_revision: bool = False


STRENGTH_AND_CHANGE = (
    _("What is the strongest part, and why?"),
    _("Which one change would improve it most?"),
)
USUAL_PURPOSE = "short-answers"
PURPOSES = {
    USUAL_PURPOSE: AssignmentPurpose(
        _("Short answers"),
        _("Students answer in a few sentences, and grade each other."),
        "short-answer",
        _("Explain this week's main idea in your own words, and give one example."),
        {"mode": Mode.PEERS, "min_comment_words": 10},
    ),
    "essay": AssignmentPurpose(
        _("Essay with revision"),
        _("A draft gets feedback, and the revised essay gets the grade."),
        "essay",
        _(
            "Write an essay that takes a position on the topic set in class. Support it with evidence, and "
            "answer the strongest objection."
        ),
        {"mode": Mode.FEEDBACK, "reviews_required": 3, "min_comment_words": 40, "helpfulness_weight": 50},
        STRENGTH_AND_CHANGE,
        has_revision=True,
    ),
    "code": AssignmentPurpose(
        _("Code"),
        _("Students attach programs, and comment on each other's lines."),
        "code",
        _("Attach your program. Say in a few sentences how to run it, and how you tested it."),
        {"mode": Mode.PEERS, "reviews_required": 3, "min_comment_words": 20},
    ),
    "team-project": AssignmentPurpose(
        _("Team project"),
        _("Teams hand in together, and members rate each other's contribution."),
        "project",
        _("Attach your team's project. Say what you set out to do, what you achieved, and what you learnt."),
        {
            "mode": Mode.PEERS,
            "in_teams": True,
            "rates_teammates": True,
            "reviews_required": 3,
            "min_comment_words": 30,
            "helpfulness_weight": 50,
        },
        STRENGTH_AND_CHANGE,
    ),
    "exam": AssignmentPurpose(
        _("Exam"),
        _("Staff grade it, many similar answers at a time."),
        "plain",
        _("Answer in your own words, and give your reasons."),
        {"mode": Mode.STAFF},
    ),
}


@transaction.atomic
def start_assignment(
    instructor: Membership,
    purpose: AssignmentPurpose,
    *,
    prompt: str | None = None,
    starter: str | None = None,
    accepts: Collection[str] | None = None,
    **settings: Any,
) -> Assignment:
    """A draft. Whatever is not given follows from the purpose. With an empty prompt, it has no question."""
    settings = purpose.settings | settings
    if not settings.get("in_teams"):
        settings.pop("rates_teammates", None)
    assignment = create_assignment(instructor, **settings)
    if prompt == "":
        return assignment
    rubric = starter_rubrics()[starter or purpose.starter]
    add_question(
        instructor,
        assignment,
        rubric.rubric,
        title=gettext("Question %(number)s") % {"number": 1},
        prompt=prompt or str(purpose.prompt),
        accepts=rubric.accepts if accepts is None else accepts,
        comment_prompts=[str(each) for each in purpose.comment_prompts if assignment.is_peer_reviewed],
    )
    if purpose.has_revision:
        add_revision(instructor, assignment)
    return assignment
