"""Waking a worker, without ever making a request wait for the broker."""

import logging
import threading
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

_wanted = threading.Event()


@cache
def broker_client() -> "Celery":
    from celery import Celery

    client = Celery("termkin", set_as_current=False)
    client.config_from_object(settings, namespace="CELERY")
    return client


def send_wake_up() -> None:
    with broker_client().connection_for_write(connect_timeout=2) as connection:
        connection.ensure_connection(max_retries=0)
        broker_client().send_task("termkin.work", connection=connection)


def forget_wake_ups() -> None:
    """Empties the broker. Nothing is lost: a heartbeat sends a new wake-up for any job that is due."""
    with broker_client().connection_for_write() as connection:
        connection.default_channel.queue_purge("celery")


def _send_when_wanted() -> None:
    while _wanted.wait():
        _wanted.clear()
        try:
            send_wake_up()
        except Exception as error:
            # The job is in the database, and a worker's heartbeat will find it.
            logger.warning("Could not wake a worker: %s", error)


@cache
def _start_sender() -> None:
    threading.Thread(target=_send_when_wanted, name="wake-ups", daemon=True).start()


def wake_worker() -> None:
    if settings.TERMKIN_WAKES_WORKERS:
        _start_sender()
        _wanted.set()
