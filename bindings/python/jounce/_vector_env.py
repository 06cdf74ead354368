"""Many episodes of a script, stepped at once on all cores."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import vector
from gymnasium.utils import seeding
from numpy.typing import NDArray

from . import _native
from ._episodes import REWARD, TERMINATED, TRUNCATED, Episodes, Task, draw_seed, refuse_rendering
from ._recipe import StrPath
from ._scene import Scene

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class VectorEnv(vector.VectorEnv[Floats, Any, NDArray[Any]]):
    """Gives what a `SyncVectorEnv` of `Env`s would, bit for bit, on any number of threads."""

    def __init__(
        self,
        file_or_example: StrPath | None = None,
        *,
        num_envs: int,
        threads: int | None = None,
        autoreset_mode: vector.AutoresetMode | str = vector.AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **task: Unpack[Task],
    ) -> None:
        """Takes the arguments of `Env`, and these.

        Args:
            threads: By default, one for each core.
            autoreset_mode: When an episode that has ended gives way to the next, as Gymnasium defines it.
        """
        refuse_rendering(render_mode)
        threads = _native.cores() if threads is None else threads
        if operator.index(num_envs) < 1 or operator.index(threads) < 1:
            raise ValueError("num_envs and threads must be 1 or more")
        self.num_envs = num_envs
        self.autoreset_mode = vector.AutoresetMode(autoreset_mode)
        self.metadata = {"render_modes": [], "autoreset_mode": self.autoreset_mode}
        self._episodes = Episodes(file_or_example, num_envs, threads, **task)
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._ended: set[int] = set()
        self.single_action_space = self._episodes.actions.space()
        self.single_observation_space = self._episodes.observation_space()
        self.action_space = vector.utils.batch_space(self.single_action_space, num_envs)
        self.observation_space = vector.utils.batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Starts an episode in each environment, or in those where `options["reset_mask"]` is true.

        One seed stands for `seed`, `seed + 1` and so on.
        """
        if isinstance(seed, int | np.integer):
            seed = int(seed)
            super().reset(seed=seed)
            seed = range(seed, seed + self.num_envs)
        mask = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        if seed is not None and len(seed) != self.num_envs:
            raise ValueError(f"give one seed or {self.num_envs}, not {len(seed)}")
        chosen = np.flatnonzero(mask).tolist()
        for index in chosen:
            if seed is not None and (own := seed[index]) is not None:
                self._generators[index] = seeding.np_random(operator.index(own))[0]
        rows, info = self._advance(chosen, None)
        self._ended.difference_update(chosen)
        return rows[:, :REWARD].copy(), info

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        values = self._episodes.actions.values(actions, (self.num_envs,))
        if self._ended and self.autoreset_mode is vector.AutoresetMode.DISABLED:
            raise RuntimeError(f"environment {min(self._ended)} has ended: reset it with a `reset_mask`")
        rows, info = self._advance(self._ended, values)
        observations, rewards = rows[:, :REWARD].copy(), rows[:, REWARD].copy()
        terminations, truncations = rows[:, TERMINATED] != 0, rows[:, TRUNCATED] != 0
        has_ended = terminations | truncations
        self._ended = set(np.flatnonzero(has_ended).tolist())
        if self._ended and self.autoreset_mode is vector.AutoresetMode.SAME_STEP:
            for index in self._ended:
                info = self._add_info(info, {"final_obs": observations[index], "final_info": {}}, index)
            rows, seeds = self._advance(self._ended, None)
            observations, self._ended = rows[:, :REWARD].copy(), set()
            info |= seeds
        return observations, rewards, terminations, truncations, info

    def scene(self, index: int) -> Scene:
        """A copy of one environment's scene as it is now."""
        return self._episodes.scene(index)

    def _advance(self, to_reset: Iterable[int], actions: bytes | None) -> tuple[Floats, dict[str, Any]]:
        seeds = {index: draw_seed(self._generators[index]) for index in to_reset}
        rows = self._episodes.advance(seeds, actions).reshape(self.num_envs, -1)
        info: dict[str, Any] = {}
        for index, seed in seeds.items():
            info = self._add_info(info, {"seed": seed}, index)
        return rows, info
