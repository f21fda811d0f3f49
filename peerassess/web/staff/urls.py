from django.urls import include, path

MODULES: list[str] = [
    "runs.history",
    "runs.results",
    "grades",
    "overview",
    "imports",
    "exports",
    "view_as",
    "course",
    "log",
    "people.roster",
    "people.person",
    "people.links",
    "people.approving",
    "people.teams",
    "setup.settings",
    "setup.questions",
    "setup.extensions",
    "setup.copying",
]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
