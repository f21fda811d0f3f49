from django.urls import include, path

MODULES: list[str] = []

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
