"""Whether background work can be done."""

from django.utils import timezone

from annotate.jobs.runner import lease
from annotate.jobs.waking import broker_client
from annotate.models import Worker


def live_workers() -> int:
    return Worker.objects.filter(seen_at__gte=timezone.now() - lease()).count()


def broker_is_reachable() -> bool:
    try:
        with broker_client().connection_for_write(connect_timeout=2) as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:  # each transport has errors of its own
        return False
    return True
