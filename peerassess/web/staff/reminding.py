"""“Remind these students”: who would get a mail, who cannot be reached, and sending it."""

from collections import Counter

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, assignment_page, course_page
from peerassess.web.staff.people.roster import people_found
from peerassess.web.staff.progress import students_found
from peerassess.web.staff.student_lists import MEMBER_IDS, StudentList
from peerassess.workflows.behind import FINDERS, Behind, OwedTask, behind_in, not_joined
from peerassess.workflows.reminding import ReminderOutcome, plan_reminders, remind, reminder_text


@assignment_page(STAFF)
def remind_in_assignment(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    task = next((each for each in FINDERS if each == request.GET.get("task")), OwedTask.HAND_IN)
    behind = behind_in(assignment, task, students_found(request, assignment))
    if among := next((each for each in StudentList if each == request.GET.get("among")), None):
        behind = behind.only(MEMBER_IDS[among](assignment))
    return _page(request, behind, "staff/assignment_base.html", among)


@course_page(INSTRUCTORS)
def remind_to_join(request: Request, instructor: Membership) -> HttpResponse:
    students = people_found(request, instructor.course.members.students())
    return _page(request, not_joined(instructor.course, students), "staff/people/base.html")


def _page(request: Request, behind: Behind, layout: str, among: StudentList | None = None) -> HttpResponse:
    staff = request.member
    if request.method == "POST":
        number = sum(each.outcome == ReminderOutcome.MAILED for each in remind(staff, behind))
        if number:
            said = ngettext("%d reminder is on its way.", "%d reminders are on their way.", number)
            messages.success(request, said % number)
        else:
            messages.info(request, _("No reminder was sent, because nobody is left to remind by mail."))
        return redirect(request.get_full_path())
    plan = sorted(plan_reminders(staff.course, behind), key=lambda each: not each.is_unreachable)
    unreachable = [each for each in plan if each.is_unreachable]
    by_hand = [each.student for each in unreachable if each.outcome != ReminderOutcome.OPTED_OUT]
    usual_due = Counter(behind.due.values()).most_common(1)[0][0] if plan else None
    context = {
        "layout": layout,
        "behind": behind,
        "among": among,
        "page": page_of(request, plan),
        "to_mail": sum(each.outcome == ReminderOutcome.MAILED for each in plan),
        "unreachable": len(unreachable),
        "addresses": list(filter(None, ((each.user and each.user.email) or each.email for each in by_hand))),
        "sends_mail": settings.SENDS_MAIL,
        "letter": behind.assignment and reminder_text(staff, behind.assignment, behind.task, usual_due),
    }
    return render(request, "staff/remind.html", context)


urlpatterns = [
    path(
        "assignments/<slug:assignment_id>/students/remind/",
        remind_in_assignment,
        name="staff-progress-remind",
    ),
    path("courses/<slug:course_id>/people/remind/", remind_to_join, name="staff-roster-remind"),
]
