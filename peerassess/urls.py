from django.urls import include, path

handler500 = "peerassess.web.failures.server_error"
urlpatterns = [
    path("api/", include("peerassess.api.urls")),
    path("", include("peerassess.web.urls")),
]
