"""Settings for `gunicorn --config python:termkin.gunicorn_config`."""

from typing import Any

from termkin.orphans import stop_with_supervisor
from termkin.settings import TERMKIN_WEB_PROCESSES

wsgi_app = "termkin.wsgi:application"
worker_class = "gthread"
workers = TERMKIN_WEB_PROCESSES
threads = 4
preload_app = True
graceful_timeout = 3
keepalive = 30
loglevel = "warning"
control_socket_disable = True


def when_ready(server: Any) -> None:
    stop_with_supervisor()
