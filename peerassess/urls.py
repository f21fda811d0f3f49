from django.urls import include, path

urlpatterns = [
    path("api/", include("peerassess.api.urls")),
    path("", include("peerassess.web.urls")),
]
