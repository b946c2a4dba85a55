class DocumentError(Exception):
    """The corpus, search engine or parser cannot be used; the message is written for the user."""


class Skipped(Exception):
    """One document is left out. The message is a short cause, by which such documents are counted."""


def describe_skipped(skipped: dict[str, int]) -> str:
    causes = ", ".join(f"{count:,} {cause}" for cause, count in sorted(skipped.items()))
    return f" Files left out: {causes}." if causes else ""
