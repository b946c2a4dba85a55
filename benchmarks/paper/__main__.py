"""The paper's experiments, with its figures in brackets beside ours. Needs spaCy and its English model.

python -m benchmarks.paper DATA_FOLDER
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.paper.data import load
from benchmarks.paper.experiments import EXPERIMENTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--noun-pairs", type=int, default=20_000, help="how many to look for")
    parser.add_argument("--cache", type=Path, help="keep the evidence here, and reuse what is there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = load(options.data, options.cache or Path(scratch), options.noun_pairs)
    for name in options.only:
        EXPERIMENTS[name](data)


if __name__ == "__main__":
    main()
