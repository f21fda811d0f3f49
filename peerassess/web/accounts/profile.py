from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from peerassess.accounts import opting_out
from peerassess.accounts.single_sign_on import uses_single_sign_on
from peerassess.accounts.users import confirm_email, confirmation_link, update_profile
from peerassess.courses.account_mail import mail_confirmation
from peerassess.courses.joining import claim_verified_places
from peerassess.refusals import Refused
from peerassess.web.accounts.entering import behind_a_link
from peerassess.web.accounts.forms import ProfileForm
from peerassess.web.accounts.passwords import require_password
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, public, signed_in


@signed_in
def profile(request: Request) -> HttpResponse:
    user = request.user
    form = ProfileForm(posted(request), user)
    if form.is_valid():
        with refusals_on(form):
            password = form.cleaned_data.pop("current", None)
            readdressed = form.cleaned_data["email"].lower() != user.email
            # The address can reset the password, so an unattended screen must not be enough to change it.
            if readdressed and password is not None:
                require_password(request, password)
            update_profile(user, **form.cleaned_data)
            if readdressed:
                mail_confirmation(user)
            messages.success(request, _("Your profile is saved."))
            return redirect("profile")
    context = {"form": form, "sends_mail": settings.SENDS_MAIL, "is_connected": uses_single_sign_on(user)}
    return render(request, "accounts/profile.html", context)


@signed_in
@require_POST
def ask_for_confirmation(request: Request) -> HttpResponse:
    if not mail_confirmation(request.user):
        raise Refused(_("No link was sent. If you have just asked for several, wait an hour."))
    messages.success(request, _("A link is on its way to %s.") % request.user.email)
    return redirect("profile")


@signed_in
@behind_a_link
def confirm(request: Request, key: str) -> HttpResponse:
    confirmation_link(request.user, key)
    if request.method != "POST":
        return render(request, "accounts/confirm_email.html")
    confirm_email(request.user, key)
    claim_verified_places(request.user)
    messages.success(request, _("Your address is confirmed."))
    return redirect("/")


@public
@csrf_exempt  # Mail programs post here themselves (RFC 8058), and the key is the proof.
@behind_a_link
def opt_out(request: Request, key: str) -> HttpResponse:
    user = opting_out.holder_of(key)
    if request.method == "POST":
        opting_out.opt_out(user)
    return render(request, "accounts/opt_out.html", {"done": request.method == "POST" or not user.wants_mail})


urlpatterns = [
    path("profile/", profile, name="profile"),
    path("email/ask/", ask_for_confirmation, name="email-ask"),
    path("email/confirm/", confirm, name="email-confirm"),
    path("email/stop/", opt_out, name="opt-out"),
]
