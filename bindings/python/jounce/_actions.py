"""An environment's actions, as values of its script's inputs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike


class Actions(Protocol):
    inputs: list[str]

    def space(self) -> spaces.Space[Any]: ...

    def values(self, actions: ArrayLike, batch: tuple[int, ...]) -> bytes:
        """A `float64` for each input of each environment. `batch` is `()` for a single one."""


class ContinuousActions:
    def __init__(self, ranges: Mapping[str, tuple[float, float]]) -> None:
        for name, bounds in ranges.items():
            if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
                raise ValueError(f"the input {name!r} needs a range such as (-1, 1), not {bounds!r}")
        self.inputs = list(ranges)
        self._low, self._high = np.array(list(ranges.values()), np.float64).T.copy()

    def space(self) -> spaces.Box:
        return spaces.Box(self._low.astype(np.float32), self._high.astype(np.float32))

    def values(self, actions: ArrayLike, batch: tuple[int, ...]) -> bytes:
        given, shape = np.asarray(actions, np.float64), (*batch, len(self.inputs))
        if given.shape != shape:
            raise ValueError(f"the action must have the shape {shape}, not {given.shape}")
        clipped = np.minimum(np.maximum(given, self._low), self._high)
        if not all(map(math.isfinite, clipped.ravel().tolist())):
            raise ValueError(f"the action is not finite: {given}")
        return bytes(clipped.tobytes())


class DiscreteActions:
    def __init__(self, choices: Sequence[Mapping[str, float]]) -> None:
        if not all(isinstance(choice, Mapping) for choice in choices):
            raise TypeError("each discrete action is a mapping of inputs to values, such as {'push': 1}")
        for choice in choices:
            for name, value in choice.items():
                if isinstance(value, str) or np.ndim(value) != 0 or not math.isfinite(value):
                    raise ValueError(f"an action sets the input {name!r} to one finite number, not {value!r}")
        self.inputs = list(dict.fromkeys(name for choice in choices for name in choice))
        self._table = np.array(
            [[choice.get(name, 0) for name in self.inputs] for choice in choices], np.float64
        )

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self._table))

    def values(self, actions: ArrayLike, batch: tuple[int, ...]) -> bytes:
        given, count = np.asarray(actions), len(self._table)
        if given.shape != batch:
            raise ValueError(f"the action must have the shape {batch}, not {given.shape}")
        if given.dtype.kind not in "iu" or not all(0 <= index < count for index in given.ravel().tolist()):
            raise ValueError(f"an action is a whole number from 0 to {count - 1}, not {given}")
        return bytes(self._table[given].tobytes())


def actions_of(actions: Mapping[str, tuple[float, float]] | Sequence[Mapping[str, float]]) -> Actions:
    if not actions:
        raise ValueError("there are no actions: give each input's range, such as {'push': (-1, 1)}")
    return ContinuousActions(actions) if isinstance(actions, Mapping) else DiscreteActions(actions)
