from django.urls import include, path

MODULES: list[str] = [
    "overview",
    "imports",
    "exports",
    "view_as",
    "setup.settings",
    "setup.questions",
    "setup.extensions",
    "setup.copying",
]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
