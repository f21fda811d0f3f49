from django.urls import include, path

MODULES = ["signing_in", "profile", "own_data", "passwords", "tokens", "invitations"]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
