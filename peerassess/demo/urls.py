from django.contrib import auth
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import include, path
from django.views.decorators.http import require_POST

from peerassess.accounts.models import User
from peerassess.demo.people import GUIDES, username_of
from peerassess.web.rules import Request, public


@public
@require_POST
def enter(request: Request) -> HttpResponse:
    user = get_object_or_404(User, username=username_of(GUIDES.get(request.POST.get("role", ""), "")))
    auth.login(request, user)
    return redirect("admin-runs" if user.is_admin else "home")


urlpatterns = [path("demo/", enter, name="demo-enter"), path("", include("peerassess.urls"))]
