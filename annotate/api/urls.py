"""Each module keeps its routes beside its views."""

from django.urls import include, path

_MODULES = (
    "agreement",
    "annotators",
    "autoaccept",
    "configuration",
    "evidence",
    "exports",
    "health",
    "imports",
    "jobs",
    "labelling",
    "logs",
    "measuring",
    "members",
    "pairs",
    "practice",
    "projects",
    "review",
    "runs",
    "schema",
    "tokens",
)

app_name = "api"
urlpatterns = [path("", include(f"annotate.api.{module}")) for module in _MODULES]
