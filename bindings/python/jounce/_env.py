"""A script as a Gymnasium environment."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._episodes import REWARD, Episodes, Task, draw_seed, refuse_rendering
from ._recipe import StrPath
from ._scene import Scene


class Env(gymnasium.Env[NDArray[np.float64], Any]):
    """An environment whose episodes are runs of a script, each with a seed of its own.

    What the script prints and emits is dropped.
    """

    def __init__(
        self, file_or_example: StrPath | None = None, *, render_mode: None = None, **task: Unpack[Task]
    ) -> None:
        """Compiles the script, and starts it once to learn the size of an observation.

        Args:
            file_or_example: The script, unless its text is given as `source`.
            actions: The inputs that an action sets. `{"push": (-1, 1)}` gives a `Box`, to which actions are
                clipped. `[{"push": -1}, {"push": 1}]` gives a `Discrete`, where an input left out is 0.
            observation: One expression or several, whose numbers, vectors and rotations are flattened.
            reward: An expression for the reward of the step that has just been taken.
            terminated: An expression that ends the episode when it is true. So does `halt`.
            setup: Forms that start after the script's own in each episode.
            frame_skip: Steps of the scene for each action.
            duration: Seconds after which an episode is truncated: by default the script's `(scene :for …)`,
                or else 60.
            params, rate, words, limits: As for `Scene`.
        """
        refuse_rendering(render_mode)
        self._episodes = Episodes(file_or_example, 1, 1, **task)
        self.action_space = self._episodes.actions.space()
        self.observation_space = self._episodes.observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float64], dict[str, Any]]:
        """Starts the script, and takes one step with no input.

        The info has the episode's `seed`, with which a `Scene` would draw the same numbers.
        """
        super().reset(seed=seed)
        scene_seed = draw_seed(self.np_random)
        return self._episodes.advance({0: scene_seed}, None)[:REWARD], {"seed": scene_seed}

    def step(self, action: Any) -> tuple[NDArray[np.float64], float, bool, bool, dict[str, Any]]:
        row = self._episodes.advance({}, self._episodes.actions.values(action, ()))
        reward, terminated, truncated = row[REWARD:].tolist()
        return row[:REWARD], reward, bool(terminated), bool(truncated), {}

    def scene(self) -> Scene:
        """A copy of the episode's scene as it is now."""
        return self._episodes.scene(0)
