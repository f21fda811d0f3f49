from django.urls import include, path

MODULES: list[str] = [
    "courses",
    "people",
    "privacy",
    "runs",
    "schedules",
    "status",
]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
