"""Settings for `gunicorn --config python:termkin.gunicorn_config`."""

import gc
import sys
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
    # A thread that holds the database's write lock must not wait 5 ms for the interpreter after each query.
    sys.setswitchinterval(0.0005)
    # A full collection would walk every imported module, and stop all requests for 100 ms.
    gc.freeze()
    stop_with_supervisor()
