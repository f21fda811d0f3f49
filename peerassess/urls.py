from django.urls import include, path

urlpatterns = [
    path("", include("peerassess.web.urls")),
]
