"""An environment's expressions as functions of its script, and their errors as the user wrote them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ._errors import Problem
from ._recipe import Script

OBSERVE = "jounce-env-observation"
"""The function that gives the observation."""
JUDGE = "jounce-env-step"
"""The one that gives the observation, the reward and whether the episode has ended."""

_WRAPPERS = {
    "<observation>": (f"(defn {OBSERVE} [] [", "\n])"),
    "<reward>": ("(defn jounce-env-reward [] ", "\n)"),
    "<terminated>": ("(defn jounce-env-terminated [] ", "\n)"),
}
_JUDGE = Script("<step>", f"(defn {JUDGE} [] [({OBSERVE}) (jounce-env-reward) (jounce-env-terminated)])")
_PLACE_IN_FIRST_LINE = re.compile(rf"({'|'.join(_WRAPPERS)}):1:(\d+)")
_CALL_OF_WRAPPER = re.compile(r"\n *in `jounce-env-\w+`.*")


def written(arguments: Mapping[str, object]) -> list[Script]:
    """The text of each argument, in a source whose name says which one an error is in."""
    sources = []
    for name, default in {"setup": "", "observation": None, "reward": None, "terminated": "false"}.items():
        text = arguments.get(name, default)
        if name == "observation" and isinstance(text, Sequence) and not isinstance(text, str):
            text = "\n".join(text) if all(isinstance(item, str) for item in text) else text
        if not isinstance(text, str):
            raise TypeError(f"`{name}` is Jounce's source as a str, not {text!r}: `words` takes functions")
        sources.append(Script(f"<{name}>", text))
    return sources


def as_functions(sources: Sequence[Script]) -> tuple[Script, ...]:
    return *(Script(name, text.join(_WRAPPERS.get(name, ("", "")))) for name, text in sources), _JUDGE


def as_written(problem: Problem) -> Problem:
    """Takes the functions around the expressions out of a problem's columns and calls."""

    def column(file: str, wrapped: int) -> int:
        return max(wrapped - len(_WRAPPERS[file][0]), 1)

    place, report = problem.place, _CALL_OF_WRAPPER.sub("", problem.report)
    if place and place.file in _WRAPPERS and place.line == 1:
        place = replace(place, column=column(place.file, place.column))
    report = _PLACE_IN_FIRST_LINE.sub(lambda at: f"{at[1]}:1:{column(at[1], int(at[2]))}", report)
    return replace(problem, place=place, report=report)
