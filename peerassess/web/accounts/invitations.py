from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from peerassess.accounts import administration
from peerassess.accounts.models import User
from peerassess.web.accounts.entering import behind_a_link, entrance
from peerassess.web.rules import Request, public


@public
@behind_a_link
def invitation(request: Request, key: str) -> HttpResponse:
    def admit(user: User) -> HttpResponse:
        administration.accept_invitation(user, key)
        return redirect("/")

    purpose = administration.invitation(key).purpose
    return entrance(request, admit, "accounts/invitation.html", {"purpose": purpose})


urlpatterns = [path("invitation/", invitation, name="invitation")]
