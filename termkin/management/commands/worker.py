import os
from typing import Any

from annotate.management.base import ProjectCommand
from termkin.orphans import stop_with_supervisor


class Command(ProjectCommand):
    help = "Runs a Celery worker until stopped. Start as many as you like, on any machines."

    def handle(self, **_: Any) -> None:
        from termkin.celery import app

        stop_with_supervisor()
        os.nice(10)  # labelling comes first when both want a core
        os.environ.setdefault("C_FORCE_ROOT", "1")
        app.worker_main(["--quiet", "worker", "--without-mingle", "--without-gossip", "--without-heartbeat"])
