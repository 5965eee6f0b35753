"""Failures that a user can act on. Each message is one line: the cause, then the remedy."""

from pydantic import ValidationError


class VidenceError(Exception):
    """A failure that is not the input's fault. The command line exits with 1."""


class BadInput(VidenceError, ValueError):
    """A file, argument or setting that cannot be used. The command line exits with 2."""


class ModelError(VidenceError):
    """A model could not be loaded or did not reply. This is never a verdict."""


def explain(error: ValidationError) -> str:
    """A validation error on one line, without the rejected values, which may be keys."""
    problems = []
    for problem in error.errors():
        where = ".".join(map(str, problem["loc"]))
        what = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems)
