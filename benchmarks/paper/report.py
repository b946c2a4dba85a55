"""Prints results as the Markdown tables of docs/paper-experiments.md."""

from collections.abc import Iterable, Sequence

from benchmarks.paper.published import TABLES
from classifier.metrics import Scores


def figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}".replace("0.", ".")


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n**{title}**\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |", flush=True)


def print_scores(number: str, what: str, scores: Scores) -> None:
    """Ours, with the paper's in brackets."""
    paper = TABLES[number]
    rows = []
    for row in scores.relations:
        ours = [figure(value, 2) for value in (row.max_f1, row.auc, row.precision, row.recall)]
        theirs = paper.rows[row.relation]
        cells = [f"{our} ({figure(their, 2)})" for our, their in zip(ours, theirs, strict=False)]
        rows.append([row.relation, *cells, f"{row.share:.1%}" + "".join(f" ({s:.1%})" for s in theirs[4:])])
    print_table(
        f"Table {number}: {what}. Accuracy {figure(scores.accuracy)} ({figure(paper.accuracy)}), "
        f"n = {scores.n:,.0f}",
        ["relation", "max F1", "AUC", "precision", "recall", "share"],
        rows,
    )
