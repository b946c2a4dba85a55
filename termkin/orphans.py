"""A child of `serve` stops by itself if `serve` is killed outright."""

import os
import signal
import threading
import time


def stop_with_supervisor() -> None:
    if supervisor := os.environ.get("TERMKIN_SUPERVISOR"):
        threading.Thread(target=_watch, args=[int(supervisor)], name="orphan-watch", daemon=True).start()


def _watch(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
