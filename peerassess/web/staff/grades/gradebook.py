from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from peerassess.assignments.models import Extension
from peerassess.assignments.teams import held_by
from peerassess.courses.access import STAFF, access_member
from peerassess.courses.models import Membership
from peerassess.grades.gradebook import ClassPoints, gradebook_assignments, records_of
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, course_page
from peerassess.web.staff.log import changes_of


@course_page(STAFF)
def gradebook(request: Request, member: Membership) -> HttpResponse:
    assignments, sections = gradebook_assignments(member.course), list(member.course.sections.all())
    section = next((each for each in sections if str(each.pk) == request.GET.get("section")), None)
    students = member.course.members.students()
    students = students.filter(section=section) if section else students
    # A search finds students, and leaves the averages those of their class or section.
    points, order = ClassPoints(assignments, students), request.GET.get("order", "name")
    found = searched(request, students, "name", "email", "student_id")
    page = page_of(request, (points if found is students else ClassPoints(assignments, found)).ordered(order))
    context = {
        "assignments": assignments,
        "sections": sections,
        "section": section,
        "order": order,
        "points": points,
        "page": page,
        "records": records_of(assignments, list(page)),
    }
    return render(request, "staff/grades/gradebook.html", context)


@course_page(STAFF)
def student_record(request: Request, member: Membership, member_id: int) -> HttpResponse:
    """It opens for someone who has left too: the log links here."""
    student = access_member(member, member_id)
    assignments = [] if student.is_staff else gradebook_assignments(member.course)
    page = page_of(request, student.events.select_related("actor", "subject").order_by("-pk"))
    context = {
        "student": student,
        "is_enrolled": student.status == Membership.Status.ACTIVE,
        "record": records_of(assignments, [student])[0],
        "extensions": held_by(Extension.objects.select_related("assignment", "team"), [student]),
        "page": page,
        "lines": [(event, changes_of(event)) for event in page],
    }
    return render(request, "staff/grades/record.html", context)


urlpatterns = [
    path("courses/<slug:course_id>/gradebook/", gradebook, name="staff-gradebook"),
    path(
        "courses/<slug:course_id>/gradebook/<int:member_id>/", student_record, name="staff-gradebook-student"
    ),
]
