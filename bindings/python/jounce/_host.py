"""What running scripts ask of Python, and what they tell it. The native module calls these methods."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ._errors import Problem, harmless, warn
from ._files import Files

Word = Callable[..., object]


class Event(NamedTuple):
    """What a script has sent with `emit`."""

    kind: str
    data: dict[str, Any]
    """The map that scripts receive, with its `type`."""
    time: float


def checked_word(name: str, function: Word) -> Word:
    if not callable(function):
        raise TypeError(f"the word {name!r} must be a function, not {type(function).__name__}")
    return function


class Host:
    def __init__(self, files: Files, words: Mapping[str, Word] | None) -> None:
        self.files = files
        self.words = {name: checked_word(name, word) for name, word in (words or {}).items()}
        self.events: list[Event] = []
        self.has_halted = False
        self.is_halt_pending = False
        """Whether a script has halted outside a step, which ends the next stretch of steps at its start."""

    def poll(self) -> None:
        """Is called now and then in a long call, and raises to end it."""

    def receive(
        self,
        output: str,
        events: Iterable[tuple[str, dict[str, Any], float]],
        warnings: Iterable[Problem],
        has_halted: bool,
    ) -> None:
        # They are all made first, since another thread may take the list while Python code runs.
        made = list(map(Event._make, events))
        self.events.extend(made)
        if has_halted:
            self.has_halted = self.is_halt_pending = True
        if output and sys.stdout:
            is_terminal = getattr(sys.stdout, "isatty", bool)()
            sys.stdout.write(harmless(output) if is_terminal else output)
        self.warn(warnings)

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            warn(problem)


class QuietHost(Host):
    """For many runs of one script, which tend to give the same warnings with other numbers in them."""

    def __init__(self, files: Files, words: Mapping[str, Word] | None) -> None:
        super().__init__(files, words)
        self.warned_of: set[object] = set()

    def receive(self, *report: object) -> None:
        """Drops what a trial run prints and sends."""

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            if (key := problem.place or problem.message) not in self.warned_of:
                self.warned_of.add(key)
                warn(problem)
