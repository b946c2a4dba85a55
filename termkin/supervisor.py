"""Keeps child processes running, and stops them together."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

_SECONDS_TO_STOP = 5
_LONGEST_PAUSE = 30


@dataclass
class Child:
    name: str
    command: Sequence[str]
    pass_fds: Sequence[int] = ()
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    started_at: float = field(default=0, init=False)
    #: The least time between two starts. It doubles while the child keeps dying young.
    pause: float = field(default=0.5, init=False)

    def start(self) -> None:
        # A group of its own: Ctrl-C reaches only the supervisor, and a dead child's offspring can be found.
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # logs go to standard error
            pass_fds=self.pass_fds,
            process_group=0,
            env={**os.environ, "TERMKIN_SUPERVISOR": str(os.getpid())},
        )
        self.started_at = time.monotonic()

    def kill_group(self) -> None:
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


class Supervisor:
    def __init__(self, children: Sequence[Child], say: Callable[[str], None]) -> None:
        self._children = children
        self._say = say
        self._stopping = False

    def run(self) -> None:
        """Returns after Ctrl-C or a request to terminate, with every child gone."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._request_stop)
        try:
            while not self._stopping:
                for child in self._children:
                    self._keep_running(child)
                time.sleep(0.1)
        finally:
            self._stop()

    def _request_stop(self, *_: object) -> None:
        self._stopping = True

    def _keep_running(self, child: Child) -> None:
        age = time.monotonic() - child.started_at
        if child.process and (code := child.process.poll()) is not None:
            child.kill_group()
            child.pause = 1 if age > _LONGEST_PAUSE else min(child.pause * 2, _LONGEST_PAUSE)
            self._say(f"The {child.name} stopped with code {code}. Starting it again.")
        if child.process is None and age >= child.pause:
            child.start()

    def _stop(self) -> None:
        running = [child.process for child in self._children if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
        for child in self._children:
            child.kill_group()
