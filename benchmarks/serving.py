"""A scratch installation that the speed benchmarks start, fill and stop."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen


class Server(NamedTuple):
    url: str
    #: Empty once there is a first admin.
    setup_link: str


@contextmanager
def scratch_home(home: Path | None = None) -> Iterator[Path]:
    """Points this process and its children at `home`, or at a folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="termkin-benchmark-") as folder:
        os.environ["TERMKIN_HOME"] = str(home or folder)
        yield home or Path(folder)


@contextmanager
def serving(*options: str) -> Iterator[Server]:
    """`termkin serve` on a free port of 127.0.0.1, from the moment that it has sent its first page."""
    command = [sys.executable, "-m", "termkin", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            printed = os.read(process.stdout.fileno(), 4096).decode()
            if not (addresses := re.findall(r"http://\S+", printed)):
                sys.exit("The server did not start.")
            urlopen(addresses[0]).close()
            yield Server(addresses[0].rstrip("/"), "".join(addresses[1:]))
        finally:
            process.terminate()


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]
