"""What `Env` and `VectorEnv` share: a script made into episodes, their spaces, and their saving."""

import copy
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from . import _expressions, _native
from ._actions import Actions, actions_of
from ._errors import Error, Problem, plain_error
from ._host import Host, QuietHost, Word
from ._recipe import DEFAULT_DURATION, MAX_SEED, Limits, Recipe, StrPath, disk_for, from_either, seconds
from ._scene import Scene

REWARD, TERMINATED, TRUNCATED = -3, -2, -1
"""The columns that follow the observation in a row of results."""


class Task(TypedDict):
    """The keyword arguments of `Env` and `VectorEnv`."""

    actions: Mapping[str, tuple[float, float]] | Sequence[Mapping[str, float]]
    observation: str | Sequence[str]
    reward: str
    terminated: NotRequired[str]
    source: NotRequired[str | None]
    setup: NotRequired[str]
    frame_skip: NotRequired[int]
    duration: NotRequired[float | None]
    params: NotRequired[Mapping[str, object] | None]
    rate: NotRequired[int | None]
    words: NotRequired[Mapping[str, Word] | None]
    limits: NotRequired[Limits | None]


@dataclass(frozen=True)
class Rules:
    inputs: list[str]
    frame_skip: int
    duration: float | None
    default_duration: float = DEFAULT_DURATION
    observe: str = _expressions.OBSERVE
    judge: str = _expressions.JUDGE


class EpisodeHost(QuietHost):
    def warn(self, problems: Iterable[Problem]) -> None:
        super().warn(map(_expressions.as_written, problems))


class Episodes:
    """Scenes of one script that are stepped together."""

    def __init__(
        self, file_or_example: StrPath | None, size: int, threads: int, **task: Unpack[Task]
    ) -> None:
        _check(task)
        disk = disk_for(task.get("limits"))
        script = from_either(file_or_example, task.get("source"), disk)
        self.actions: Actions = actions_of(task["actions"])
        self._rules = Rules(self.actions.inputs, task.get("frame_skip", 1), task.get("duration"))
        # A copy of the environment compiles again, by when the caller may have changed an array.
        params = copy.deepcopy(dict(task.get("params") or {}))
        recipe = Recipe.of(script, params, None, task.get("rate"), task.get("limits"))
        written = _expressions.written(task)
        self._recipe = replace(recipe, further_sources=_expressions.as_functions(written))
        self._host = EpisodeHost(disk, task.get("words"))
        self._size, self._threads = size, threads
        self._has_begun = False

        try:
            compiled = self._recipe.compile(self._host)
        except Error as error:
            # Only by itself does an expression show which of its own brackets is the odd one.
            try:
                replace(recipe, further_sources=tuple(written)).compile(self._host)
            except Error as alone:
                raise alone from alone.__cause__
            raise _as_written(error) from error.__cause__
        trial = self._advance(_native.Batch(compiled, self._rules, 1, 1, None), {0: 0}, None)
        self._width = len(np.frombuffer(trial)[:REWARD])
        if self._width == 0:
            raise plain_error("the observation is empty", 'give an expression such as `(position "Ball")`')
        self._batch = _native.Batch(compiled, self._rules, size, threads, self._width)

    def observation_space(self) -> gymnasium.Space[Any]:
        return gymnasium.spaces.Box(-np.inf, np.inf, (self._width,), np.float64)

    def advance(self, seeds: dict[int, int], actions: bytes | None) -> NDArray[np.float64]:
        """Resets the episodes that have a seed, steps the others if there are actions, and gives all rows."""
        if not self._has_begun and len(seeds) < self._size:
            raise gymnasium.error.ResetNeeded("call `reset` first, and again after an error or Ctrl-C")
        # An exception leaves some episodes stepped and others not, and their results unseen.
        self._has_begun = False
        rows = self._advance(self._batch, seeds, actions)
        self._has_begun = True
        return np.frombuffer(rows)

    def _advance(self, batch: _native.Batch, seeds: dict[int, int], actions: bytes | None) -> bytearray:
        try:
            return batch.advance(self._host, seeds, actions)
        except Error as error:
            raise _as_written(error) from error.__cause__

    def scene(self, index: int) -> Scene:
        if (runtime := self._batch.runtime(range(self._size)[index])) is None:
            raise gymnasium.error.ResetNeeded("there is no scene until `reset` is called")
        return Scene._of(runtime, Host(self._host.files, self._host.words))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_batch": (list(self._host.words), self._host.files, self._batch.save())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        words, files, saved = state["_batch"]
        vars(self).update(state)
        # A word may refer to this environment, and so its host may not be whole yet. Restoring calls no word.
        host = QuietHost(files, None)
        compiled = _native.Compiled(host, words, self._recipe)
        self._batch = _native.Batch(compiled, self._rules, self._size, self._threads, self._width)
        self._batch.restore(host, words, saved)


def _as_written(error: Error) -> Error:
    return Error(map(_expressions.as_written, error.problems))


def refuse_rendering(render_mode: object) -> None:
    if render_mode is not None:
        raise ValueError(f"there is no render mode {render_mode!r}: `scene().simulate()` gives a viewer")


def draw_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(MAX_SEED))


def _check(task: Task) -> None:
    if unknown := task.keys() - Task.__annotations__.keys():
        raise TypeError(f"there is no argument `{min(unknown)}`: they are {', '.join(Task.__annotations__)}")
    if missing := Task.__required_keys__ - task.keys():
        raise TypeError(f"the argument `{min(missing)}` is missing")
    if not 1 <= operator.index(task.get("frame_skip", 1)) < 2**32:
        raise ValueError(f"frame_skip cannot be {task['frame_skip']}: give 1 or more")
    if (duration := seconds(task.get("duration"))) is not None and not 0 < duration < math.inf:
        raise ValueError(f"an episode cannot last {duration} s")
