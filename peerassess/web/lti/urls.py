from django.urls import include, path

urlpatterns = [
    path("lti/", include(f"{__package__}.handshake")),
    path("lti/", include(f"{__package__}.arriving")),
    path("staff/", include(f"{__package__}.course")),
    path("staff/", include(f"{__package__}.passback")),
    path("admin/", include(f"{__package__}.platforms")),
]
