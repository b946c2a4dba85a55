"""Speed, memory, recall and precision of `termkin mine`, on generated logs and the data folder's.

python -m benchmarks.logs [DATA_FOLDER] [--only speed|accuracy]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.generated_logs import Recipe, write_log, write_sessions

Written = TypeVar("Written")

#: The options of each run, by the number of rows.
SPEED: dict[int, list[list[str]]] = {1_000_000: [[]], 10_000_000: [[], ["--memory", "500"]]}
ACCURACY = {
    "as described": Recipe(),
    "a fifth add or drop a word": Recipe(additions=0.2),
    "Zipf exponent 1.3": Recipe(exponent=1.3),
    "planted among the words of the random ones": Recipe(planted_from=None),
    "no words around the rewrite, and 5,000 words in all": Recipe(
        context=0, vocabulary=5_000, planted_from=5_000
    ),
    "15,000 heavy users, and a bot with 1 million rewrites": Recipe(
        rewrites_per_user=200, bot_rewrites=10**6
    ),
}


@dataclass(frozen=True)
class Outcome:
    pairs: set[tuple[str, str]]
    seconds: float
    cpu_seconds: float
    megabytes: float
    funnel: str


def apart(write: Callable[..., Written], *arguments: object) -> Written:
    """In another process: a child's peak memory starts from that of its parent."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(write, *arguments).result()


def write_rewrites(log: Path, rows: int) -> None:
    planted_rows = 80_000
    write_log(log, Recipe(rewrites=(rows - planted_rows) // 2, additions=0.2))


def mine(log: Path, *options: str) -> Outcome:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        command = [sys.executable, "-m", "termkin", "mine", str(log), *options]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=messages).pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        messages.seek(0)
        if status:
            raise SystemExit(messages.read())
        pairs = {(row["source"], row["target"]) for row in csv.DictReader(out)}
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Outcome(pairs, seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, messages.read())


def speed(log: Path) -> None:
    print("Target: 10 million rows in 60 s under 2 GB, growing about linearly.")
    print(f"{'log':<10}{'rows':>12}{'file MB':>9}{'pairs':>9}{'seconds':>9}{'CPU s':>7}{'peak MB':>9}")
    for name, write in (("rewrites", write_rewrites), ("sessions", write_sessions)):
        for rows, runs in SPEED.items():
            apart(write, log, rows)
            for options in runs:
                outcome = mine(log, *options)
                print(
                    f"{name:<10}{rows:>12,}{log.stat().st_size / 1e6:>9.0f}{len(outcome.pairs):>9,}"
                    f"{outcome.seconds:>9.1f}{outcome.cpu_seconds:>7.0f}{outcome.megabytes:>9.0f} ",
                    *options,
                    flush=True,
                )


def accuracy(log: Path) -> None:
    print("1,000 rewrites planted among 3 million random ones. Target: 95% recall and precision.")
    print(f"{'recall':>8}{'precision':>11}  log")
    for name, recipe in ACCURACY.items():
        planted, found = apart(write_log, log, recipe), mine(log).pairs
        right = len(planted & found)
        print(f"{right / len(planted):>8.1%}{right / len(found):>11.1%}  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--only", choices=["speed", "accuracy"])
    given = parser.parse_args()
    for log in sorted((given.data / "query-logs").glob("*.tsv")) if given.data else []:
        outcome = mine(log)
        print(outcome.funnel, *(f"{source}; {target}" for source, target in sorted(outcome.pairs)), sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        for part in (speed, accuracy):
            if given.only in (None, part.__name__):
                part(Path(folder, "log.csv"))


if __name__ == "__main__":
    main()
