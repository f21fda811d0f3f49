from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.grades.access import access_appeal
from peerassess.grades.appeals import (
    open_appeals,
    override_on_appeal,
    overrides_in_the_way,
    rescore_on_appeal,
    uphold_grade,
)
from peerassess.grades.models import Appeal, GradeComponent
from peerassess.grades.releasing.pinning import pinned_result, released_grade
from peerassess.groups.lines import twins_by_score
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.answer import answer_context
from peerassess.web.staff.grades.forms import NewGradeForm, ReplyForm
from peerassess.web.staff.grades.queue_session import hides_names
from peerassess.web.staff_marking import ItemMarkForm


@assignment_page(INSTRUCTORS)
def appeal_page(request: Request, member: Membership, assignment: Assignment, appeal_id: int) -> HttpResponse:
    appeal = access_appeal(assignment, appeal_id)
    changes = request.POST.get("outcome") == Appeal.Outcome.CHANGED
    reply = ReplyForm(posted(request))
    data = request.POST if changes else None
    new = (
        ItemMarkForm(member, appeal.answer.question, data)
        if appeal.answer
        else NewGradeForm(assignment, data)
    )
    if reply.is_valid() and (not changes or new.is_valid()):
        with refusals_on(reply):
            if not changes:
                uphold_grade(member, appeal, reply.cleaned_data["reply"])
            elif isinstance(new, ItemMarkForm):
                rescore_on_appeal(member, appeal, new.mark(), **reply.cleaned_data)
            else:
                component, value = new.cleaned_data["part"], new.cleaned_data["value"]
                override_on_appeal(member, appeal, component, value, **reply.cleaned_data)
            messages.success(request, _("The appeal is decided, and the student can read your reply."))
            if following := open_appeals(assignment).first():
                return redirect("staff-queue-appeal", assignment.public_id, following.pk)
            return redirect("staff-queue", assignment.public_id)

    released = released_grade(assignment, appeal.member)
    grade = pinned_result(released).grade if released else None
    answers = grade.answers if grade and appeal.answer else ()
    context = {
        "appeal": appeal,
        "reply": reply,
        "new": new,
        "grade": grade,
        "is_overridden": grade and overrides_in_the_way(appeal, grade, GradeComponent.AUTHOR),
        "appealed": next((each for each in answers if each.answer_id == appeal.answer_id), None),
        "hides_names": hides_names(request),
    }
    if appeal.answer:
        context |= answer_context(request, appeal.answer)
        context["twins"] = sum(map(len, twins_by_score(appeal.answer).values()))
    return render(request, "staff/grades/appeal.html", context)


urlpatterns = [
    path("assignments/<slug:assignment_id>/appeals/<int:appeal_id>/", appeal_page, name="staff-queue-appeal")
]
