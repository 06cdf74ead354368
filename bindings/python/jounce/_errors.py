"""Errors and warnings, with their places in scripts."""

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field

# As the command shows them: control characters become their pictures, and those that reorder text a mark.
_HARMLESS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"} | dict.fromkeys(
    [*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], 0xFFFD
)


def harmless(text: str) -> str:
    """A script's text in a form that cannot move a terminal's cursor or change its state."""
    return text.translate(_HARMLESS)


@dataclass(frozen=True)
class Place:
    """A stretch of a script. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
    """One error or warning: what is wrong, where, and what to do."""

    message: str
    hint: str | None
    place: Place | None
    time: float | None
    """The scene time in seconds, if it arose while a script ran."""
    target: str | None
    """The name of the body that was the target."""
    is_warning: bool
    report: str = field(repr=False)
    """All of that as text, with the calls that led there."""

    def __str__(self) -> str:
        return harmless(self.report)


class Error(Exception):
    """A script did not load or has failed, or Jounce has refused a value.

    `problems` has all that was found. `message`, `place` and `hint` are those of the first error.
    """

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)
        first = min(self.problems, key=lambda problem: problem.is_warning)
        self.message = first.message
        self.place = first.place
        self.hint = first.hint

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ScriptWarning(UserWarning):
    """A script is probably wrong, though it runs."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


# Tracebacks then show the names that users know.
Error.__module__ = ScriptWarning.__module__ = "jounce"


def plain_problem(message: str, hint: str | None, *, is_warning: bool = False) -> Problem:
    report = f"{'warning' if is_warning else 'error'}: {message}" + (f"\n  help: {hint}" if hint else "")
    return Problem(message, hint, None, None, None, is_warning, report)


def plain_error(message: str, hint: str | None) -> Error:
    return Error([plain_problem(message, hint)])


def warn(problem: Problem) -> None:
    """Warns at the user's call into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(ScriptWarning(problem), stacklevel=level)
