"""Gymnasium's Hopper-v5 in Jounce, from the MJCF file that Gymnasium installs. It does not need MuJoCo."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import jounce

SCRIPT = Path(__file__).with_name("hopper.jnc")
MODEL = Path(gymnasium.__file__).parent / "envs/mujoco/assets/hopper.xml"

TASK: dict[str, Any] = {
    "params": {"file": jounce.String(str(MODEL))},
    "actions": {"thigh": (-1, 1), "leg": (-1, 1), "foot": (-1, 1)},
    "observation": "(observation)",
    "reward": "(reward)",
    "terminated": "(not (healthy?))",
}


def hopper() -> jounce.Env:
    return jounce.Env(SCRIPT, **TASK)


def episode_return(env: jounce.Env, seed: int, scale: float) -> float:
    """Of random actions up to `scale`."""
    env.reset(seed=seed)
    generator, total = np.random.default_rng(seed), 0.0
    while True:
        _, reward, terminated, truncated, _ = env.step(generator.uniform(-scale, scale, 3))
        total += reward
        if terminated or truncated:
            return total


if __name__ == "__main__":
    env = hopper()
    for name, scale in {"standing still": 0.0, "random actions": 1.0}.items():
        returns = [episode_return(env, seed, scale) for seed in range(20)]
        print(f"{name}: a mean return of {np.mean(returns):.0f}")
