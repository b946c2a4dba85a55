"""Making the data folder and the database ready for this release."""

from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def prepare_installation(say: Callable[[str], None]) -> None:
    settings.TERMKIN_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(settings.TERMKIN_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
