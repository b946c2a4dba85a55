"""Failures that a person can act on. Pages, the API, commands and jobs all show the message as it is."""


class TermkinError(Exception):
    """The request or its input cannot be used; the message names the cause."""

    code = "invalid"


class Conflict(TermkinError):
    """The request is well formed, but the present state does not allow it."""

    code = "conflict"
