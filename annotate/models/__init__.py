import pkgutil
from importlib import import_module

from annotate.models.accounts import Link, Token, User
from annotate.models.imports import Import
from annotate.models.jobs import Job, Summary, Worker
from annotate.models.labels import Claim, Flag, Label, Revision
from annotate.models.pairs import Evidence, Pair
from annotate.models.projects import Activity, Member, Project, Role
from annotate.models.runs import Prediction, QueueEntry, Run

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = [
    "Activity",
    "Claim",
    "Evidence",
    "Flag",
    "Import",
    "Job",
    "Label",
    "Link",
    "Member",
    "Pair",
    "Prediction",
    "Project",
    "QueueEntry",
    "Revision",
    "Role",
    "Run",
    "Summary",
    "Token",
    "User",
    "Worker",
]
