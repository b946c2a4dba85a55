"""Each module keeps its routes beside its views."""

from django.urls import include, path

_MODULES = (
    "accounts",
    "configuration",
    "evidence",
    "exports",
    "imports",
    "jobs",
    "labelling",
    "members",
    "mine",
    "model.autoaccept",
    "model.dashboard",
    "model.insight",
    "model.runs",
    "pairs",
    "projects",
    "quality",
    "review",
    "taxonomy",
    "tokens",
)

urlpatterns = [path("", include(f"frontend.views.{module}")) for module in _MODULES]
