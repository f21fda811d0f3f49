"""After a launch, in its own tab: the visitor gets an account and a course, then the link's page."""

from allauth.account.adapter import get_adapter
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peerassess.accounts.models import User
from peerassess.courses.models import Membership
from peerassess.grades.releasing.pinning import released_grade
from peerassess.lms.lti import admission, connections, launches
from peerassess.lms.lti.launches import VerifiedLaunch
from peerassess.lms.lti.models import Platform, ResourceLink
from peerassess.refusals import Refused
from peerassess.reviews.barriers import barrier
from peerassess.submissions.visibility import can_see
from peerassess.web.forms import posted, refusals_on
from peerassess.web.lti.handshake import browser_cookie
from peerassess.web.rules import Request, public, signed_in
from peerassess.web.staff.course import CourseForm

TICKET = "lti-ticket"


@public
@never_cache
def enter(request: Request) -> HttpResponse:
    visit = launches.take_up(request.GET.get("visit", ""))
    # Or anyone could have a victim's browser finish their own launch, and so sign the victim in as them.
    if request.get_signed_cookie(browser_cookie(visit.nonce), None) is None:
        raise Refused(
            _(
                "This sign-in has expired, or your browser blocks our cookies. Open the link in your course "
                "again."
            )
        )
    if visit.connection is None:
        connections.require_teacher(visit)
    user = admission.account_of(visit)
    if user is None and (request.user.is_authenticated or admission.may_have_an_account(visit)):
        request.session[TICKET] = visit.ticket()
        response: HttpResponse = redirect("lti-account")
    else:
        response = _arrive(request, visit, user)
    response.delete_cookie(browser_cookie(visit.nonce), path=reverse("lti-enter"))
    return response


@public
@never_cache
def account(request: Request) -> HttpResponse:
    visit = VerifiedLaunch.from_ticket(request.session.get(TICKET, ""))
    form = forms.Form(posted(request))
    if form.is_valid():
        with refusals_on(form):
            if request.POST.get("account") == "mine" and request.user.is_authenticated:
                admission.tie_account(visit, request.user)
            return _arrive(request, visit, admission.account_of(visit))
    context = {"form": form, "platform": visit.platform, "person": visit.launch.person}
    return render(request, "lti/account.html", context)


@signed_in
def connect(request: Request) -> HttpResponse:
    visit, user = VerifiedLaunch.from_ticket(request.session.get(TICKET, "")), request.user
    if admission.account_of(visit) != user:
        raise launches.LaunchExpired
    taught = connections.connectable(user)
    chosen = request.POST.get("course")
    form = CourseForm(None if chosen else posted(request), initial={"name": visit.launch.context.name})
    if chosen:
        connections.connect(visit, get_object_or_404(taught, course__public_id=chosen))
        return _arrive(request, visit, user, is_first=True)
    if form.is_valid():
        with refusals_on(form):
            connections.connect_new_course(visit, user, **form.cleaned_data)
            return _arrive(request, visit, user, is_first=True)
    context = {"visit": visit, "form": form, "taught": taught}
    may_create = connections.may_create_course(visit, user)
    return render(request, "lti/connect.html", context | {"may_create": may_create})


@signed_in
@require_POST
def disown(request: Request, platform_id: int) -> HttpResponse:
    platform = get_object_or_404(Platform, pk=platform_id)
    admission.disown(get_object_or_404(request.user.platform_identities, platform=platform))
    return redirect("profile")


def _arrive(
    request: Request, visit: VerifiedLaunch, user: User | None, *, is_first: bool = False
) -> HttpResponse:
    if user and not user.is_active:
        return get_adapter(request).respond_user_inactive(request, user)
    if (connection := visit.connection) is None:
        connections.require_teacher(visit)
        _sign_in(request, user or admission.make_account(visit))
        request.session[TICKET] = visit.ticket()
        return redirect("lti-connect")
    member = admission.admit(visit, connection, user) if user else admission.admit_newcomer(visit, connection)
    _sign_in(request, member.user)
    request.session.pop(TICKET, None)
    connections.note_services(connection, visit.launch)
    link = connections.note_link(connection, visit.launch)
    if not member.is_staff:
        return _student_page(request, member, link)
    if member.is_instructor and (is_first or link.leads_nowhere):
        return redirect("staff-platform", connection.course.public_id)
    if link.assignment:
        return redirect("staff-overview", link.assignment.public_id)
    return redirect("staff-assignments", connection.course.public_id)


def _sign_in(request: Request, user: User | None) -> None:
    # Signing in anew would change the CSRF token under the drafts in their other tabs.
    if request.user != user:
        get_adapter(request).login(request, user)


def _student_page(request: Request, student: Membership, link: ResourceLink) -> HttpResponse:
    if (assignment := link.assignment) is None:
        return redirect("home")
    if not can_see(student, assignment):
        messages.info(request, _("That assignment is not open yet."))
        return redirect("home")
    if released_grade(assignment, student):
        return redirect("result", assignment.public_id)
    is_reviewing = barrier(student, assignment) is None
    has_handed_in = student.authorships.filter(assignment=assignment).exists()
    return redirect("reviews" if is_reviewing and has_handed_in else "work", assignment.public_id)


urlpatterns = [
    path("enter/", enter, name="lti-enter"),
    path("account/", account, name="lti-account"),
    path("connect/", connect, name="lti-connect"),
    path("disown/<int:platform_id>/", disown, name="lti-disown"),
]
