"""Failures that a user can act on. Each message is one line: the cause, then the remedy."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

Crash = Literal["crashed", "ran out of time", "ran out of memory", "sent too much"]


class VidenceError(Exception):
    """A failure that is not the input's fault. The command line exits with 1."""


class BadInput(VidenceError, ValueError):
    """A file, argument or setting that cannot be used. The command line exits with 2."""


class Problems(BadInput):
    """All that is wrong with a file, a line for each."""

    def __init__(self, problems: list[str]):
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class ModelError(VidenceError):
    """A model could not be loaded or did not reply. This is never a verdict."""


class Outage(ModelError):
    """A model's service kept failing in a way that passes. The same call may work later."""


class Refusal(ModelError):
    """A model's service will not take this request, as with a content filter. Asking again does not help."""


class BadRequest(ModelError):
    """A model's service finds fault with a request. A setting is wrong, unless other requests go through."""


class Unusable(ModelError):
    """A model replied, and was asked to mend its reply, but said nothing that can be used."""


class HarnessError(VidenceError):
    """A harness in the sandbox failed. The detail is its own output, and may hold anything that it saw."""

    def __init__(self, kind: Crash, detail: str):
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail

    def __str__(self) -> str:
        return f"The harness {self.kind}.\n{self.detail}".strip()


class NoSandbox(VidenceError):
    def __str__(self) -> str:
        return (
            f"No sandbox can be had here ({self.args[0]}). It needs Linux 5.13 or later with Landlock and libseccomp: "
            "use WSL2 or a Linux container. Code of your own can run without one, with --trusted on `ask` and `eval`."
        )


def cause_of(error: BaseException) -> BaseException:
    """The error itself, out of the groups that task groups wrap it in."""
    return cause_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def checked[M: BaseModel](model: type[M], /, **options: Any) -> M:
    try:
        return model(**options)
    except ValidationError as error:
        raise BadInput(f"Bad option: {explain(error)}. Correct it.") from None


def explain(error: ValidationError) -> str:
    """A validation error on one line, without the rejected values, which may be keys."""
    problems = []
    for problem in error.errors():
        where = ".".join(map(str, problem["loc"]))
        what = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems)
