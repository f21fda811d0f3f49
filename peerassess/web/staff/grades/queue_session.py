"""How one member of staff is going through the queue: their share, what they passed, and whether blind."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peerassess.assignments.models import Question
from peerassess.courses.models import Section
from peerassess.grades.queue import QueueFilter, QueueReason, claim_next
from peerassess.submissions.models import Submission
from peerassess.web.rules import Request

HIDES_NAMES = "queue-hides-names"
PASSED = "queue-passed"
MAX_PASSED = 200


class QueueFilterForm(forms.Form):
    """It travels in the query string. A part that is not valid sets no limit."""

    question = forms.ModelChoiceField(
        Question.objects.none(),
        label=gettext_lazy("Question"),
        empty_label=gettext_lazy("Every question"),
        required=False,
    )
    section = forms.ModelChoiceField(
        Section.objects.none(),
        label=gettext_lazy("Section"),
        empty_label=gettext_lazy("Every section"),
        required=False,
    )
    reason = forms.TypedChoiceField(choices=QueueReason.choices, coerce=int, empty_value=None, required=False)

    def __init__(self, request: Request) -> None:
        super().__init__(request.GET)
        self.fields["question"].queryset = request.assignment.questions.all()  # type: ignore[attr-defined]
        self.fields["section"].queryset = request.member.course.sections.all()  # type: ignore[attr-defined]

    def share(self) -> QueueFilter:
        self.is_valid()
        question, section = self.cleaned_data.get("question"), self.cleaned_data.get("section")
        return QueueFilter(question and question.pk, section and section.pk, self.cleaned_data.get("reason"))


def hides_names(request: Request) -> bool:
    return bool(request.session.get(HIDES_NAMES))


def byline(request: Request, submission: Submission) -> str:
    if hides_names(request):
        return _("Answer %(code)s") % {"code": submission.public_id[:5].upper()}
    return ", ".join(map(str, submission.authors.all())) or submission.label


def to_queue(request: Request, route: str = "staff-queue", *ids: int) -> HttpResponse:
    query = request.GET.copy()
    query.pop("page", None)
    return redirect(reverse(route, args=[request.assignment.public_id, *ids], query=query))


def move_on(request: Request, passing: int | None = None) -> HttpResponse:
    """To the next answer. What was passed comes round again once the marker starts afresh."""
    passed = [*request.session.get(PASSED, []), passing][-MAX_PASSED:] if passing else []
    request.session[PASSED] = passed
    answer = claim_next(request.member, request.assignment, QueueFilterForm(request).share(), passed)
    if answer is None:
        messages.success(request, _("No more of these answers need a look from you."))
        return to_queue(request)
    return to_queue(request, "staff-queue-answer", answer.pk)
