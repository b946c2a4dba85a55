import signal
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotate.errors import TermkinError
from annotate.formats.text import detect_encoding
from annotate.formats.writing import write_table
from annotate.management.base import FileCommand
from mining.logs.options import DATE_ORDERS, ROLES, LogError, Options
from mining.logs.report import Report


class Command(FileCommand):
    help = "Finds the phrases that searchers put in place of one another, and writes them as CSV."
    expected_errors = (TermkinError, LogError)

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "logs",
            metavar="LOG",
            nargs="+",
            type=Path,
            help="CSV, TSV, JSON Lines or Parquet, gzipped or not",
        )
        self.add_output_argument(parser)
        add("--keep-candidates", action="store_true", help="also write the pairs that are not significant")
        add(
            "--min-users",
            metavar="N",
            type=int,
            default=Options.min_users,
            help="a pair or an example query must come from this many users (default %(default)s)",
        )
        add(
            "--significance",
            metavar="P",
            type=float,
            default=Options.significance,
            help="the accepted chance of any coincidence among the pairs (default %(default)s)",
        )
        add(
            "--gap",
            metavar="MINUTES",
            type=float,
            help="join a user's queries that are at most this far apart, instead of those of one day",
        )
        for role in ROLES:
            add(f"--{role}-column", metavar="NAME", help=f"the name or number of the {role} column")
        add("--application", metavar="NAME", help="read only the rows of this UBI application")
        add("--date-order", choices=DATE_ORDERS, help="how to read a date such as 01/02/03")
        add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
        add(
            "--memory",
            metavar="MB",
            type=int,
            default=Options.memory_mb,
            help="DuckDB's share; past it, the work goes to disk under TMPDIR (default %(default)s)",
        )

    def handle(self, *args: Any, **given: Any) -> None:
        from mining.logs.features import COLUMNS
        from mining.logs.pipeline import mine
        from mining.logs.searches import Log

        options = Options(
            columns={role: name for role in ROLES if (name := given[f"{role}_column"])},
            gap_minutes=given["gap"],
            min_users=given["min_users"],
            significance=given["significance"],
            application=given["application"],
            date_order=given["date_order"],
            memory_mb=given["memory"],
        )
        encoding = _checked(given["encoding"])
        logs = [Log(path, str(path)) for path in given["logs"]]
        for log in logs:
            log.path.stat()  # a mistyped last name should not wait for the files before it
            if given["output"] and given["output"].exists() and given["output"].samefile(log.path):
                raise TermkinError(f"{log.name} is both a log and the output, and would be lost.")
        # Unwinding deletes the working copies of the log; the default for this signal would leave them.
        previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        try:
            with (
                self.output(given["output"]) as stream,
                mine(logs, options, lambda path: encoding or detect_encoding(path), self._announce) as mined,
            ):
                self._summarise(mined.report)
                if given["keep_candidates"] and mined.report.shared:
                    self.progress(f"Writing all {mined.report.shared:,} candidates, significant or not.")
                elif not mined.report.significant:
                    self.progress(_advice(mined.report))
                write_table(stream, COLUMNS, mined.pairs(keep_candidates=given["keep_candidates"]))
        finally:
            signal.signal(signal.SIGTERM, previous)

    def _announce(self, step: str, report: Report) -> None:
        if sys.stderr.isatty():
            self.progress(f"{step}…")

    def _summarise(self, report: Report) -> None:
        for file in report.files:
            self.progress(f"{file.name}: {file.format} with {', '.join(file.roles)}")
            for each in file.unusable:
                self.progress(
                    f"{each.rows:>12,}  left out: {each.description} (first in row {each.first_row:,})"
                )
        for note in report.notes():
            self.progress(note)
        for count, meaning in report.funnel():
            self.progress(f"{count:>12,}  {meaning}")


def _checked(encoding: str | None) -> str | None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise TermkinError(f"{encoding!r} is not the name of a text encoding.") from None
    return encoding


def _advice(report: Report) -> str:
    if not report.candidates:
        return "Nothing is significant, and there are no candidates for --keep-candidates to keep."
    several = f"{report.min_users} or more {report.people}"
    offers = []
    if report.shared:
        offers.append(f"--keep-candidates keeps the {report.shared:,} candidates of {several}")
    if report.shared != report.candidates:
        offers.append(f"--keep-candidates --min-users 1 keeps all {report.candidates:,} candidates")
    return f"Nothing is significant, as is usual in a small log. {'; '.join(offers)}."
