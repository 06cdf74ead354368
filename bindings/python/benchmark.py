"""What Python adds to a step, and Gymnasium's InvertedPendulum and Hopper beside the same on MuJoCo.

It needs `pip install "gymnasium[mujoco]"`, and an optimised build of this package.
"""

import argparse
import functools
import runpy
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import jounce

ACTION_PERIOD = 0.04
HOPPER_PERIOD = 0.008
EPISODE_STEPS = 1000

# Gymnasium's model: its masses, sizes, damping, limits, gear and noise at a reset. Nothing in it collides.
PENDULUM = """
(defn noise-of [size] (* size (- (* 2 (random)) 1)))
(def lean (noise-of 0.01rad))
(def place (noise-of 0.01m))
(body "Cart" (capsule 0.1 0.4) :at [place 0 0] :rotation (rot [0 0 1] 90deg) :mass 10.472kg
  :velocity [(noise-of 0.01m/s) 0 0])
(slider "Cart" :axis [1 0 0] :travel place :limits [-1m 1m] :damping 1)
(let [turn (rot [0 0 -1] lean)]
  (body "Pole" (capsule 0.049 0.698) :at (+ [place 0 0] (rotate turn [0 0.3 0]))
    :rotation turn :mass 5.0186kg))
(hinge "Pole" :to "Cart" :at [place 0 0] :axis [0 0 -1] :angle lean :limits [-90deg 90deg] :damping 1)
(bind "Cart" (each-step (force [(* 100N (input "push")) 0 0])))
"""

# These keep the pole up in both simulators, so both run whole episodes.
GAINS = np.array([[0.3, 6.0, 0.6, 0.9]])


def task(frame_skip: int) -> dict[str, Any]:
    return {
        "source": PENDULUM,
        "actions": {"push": (-3, 3)},
        "observation": '(travel "Cart") (angle "Pole") (x (velocity "Cart")) (angular-speed "Pole")',
        "reward": '(<= (abs (angle "Pole")) 0.2)',
        "terminated": '(> (abs (angle "Pole")) 0.2)',
        "rate": round(frame_skip / ACTION_PERIOD),
        "frame_skip": frame_skip,
        "duration": EPISODE_STEPS * ACTION_PERIOD,
    }


def least_cpu(works: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The works take turns, so that a change in the machine's speed falls on all alike."""
    least = dict.fromkeys(works, np.inf)
    for _ in range(repeats):
        for name, work in works.items():
            start = time.process_time()
            work()
            least[name] = min(least[name], time.process_time() - start)
    return least


def step_overhead(source: str, steps: int, repeats: int) -> tuple[float, float]:
    """The microseconds of one step in a long call, and what `step(1)` adds to that, with Python's loop."""

    def together() -> None:
        jounce.Scene(source).step(steps)

    def one_by_one() -> None:
        scene = jounce.Scene(source)
        for _ in range(steps):
            scene.step(1)

    cpu = least_cpu({"together": together, "one by one": one_by_one}, repeats)
    return cpu["together"] / steps * 1e6, (cpu["one by one"] - cpu["together"]) / steps * 1e6


def balance(env: Any, steps: int, jitter: float) -> None:
    """Feedback with a little noise, as in training, so that nothing comes to rest."""
    observation, _ = env.reset(seed=0)
    shape = env.action_space.shape
    for noise in np.random.default_rng(0).normal(0, jitter, (steps, *shape)):
        observation, _, terminated, _, _ = env.step(observation @ GAINS.T + noise)
    assert not np.any(terminated), "the pole has fallen"


def flail(env: Any, steps: int, size: float = 3) -> None:
    """Random actions, as at the start of training, with a reset at each fall."""
    env.reset(seed=0)
    for action in np.random.default_rng(0).uniform(-size, size, (steps, *env.action_space.shape)):
        if env.step(action)[2]:
            env.reset()


def show(title: str, works: dict[str, Callable[[], object]], duration: float, repeats: int) -> None:
    cpu = least_cpu(works, repeats)
    print(f"\n{title}")
    for name, seconds in cpu.items():
        ratio = next(iter(cpu.values())) / seconds
        print(f"  {name:24} {duration / seconds:8.0f} scene s per CPU s   {ratio:5.2f} × MuJoCo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    steps, repeats, batch = (50, 1, 2) if parser.parse_args().quick else (EPISODE_STEPS, 9, 16)

    for name, source in {"an empty scene": "", "one falling body": "(body (ball 1) :damping 1)"}.items():
        step, added = step_overhead(source, 100 * steps, repeats)
        print(f"{name}: a step takes {step:.2f} µs, and step(1) adds {added:.2f} µs")

    # Without its wrappers, which would count against it.
    def mujoco() -> gymnasium.Env[Any, Any]:
        return gymnasium.make("InvertedPendulum-v5").unwrapped

    envs = {
        "MuJoCo, 50 Hz": mujoco(),
        "Jounce, 50 Hz": jounce.Env(**task(2)),
        "Jounce, 125 Hz": jounce.Env(**task(5)),
    }
    show(
        "Balancing",
        {name: functools.partial(balance, env, steps, 0.1) for name, env in envs.items()},
        steps * ACTION_PERIOD,
        repeats,
    )
    show(
        "Random actions",
        {name: functools.partial(flail, env, steps) for name, env in envs.items()},
        steps * ACTION_PERIOD,
        repeats,
    )
    batches = {
        "MuJoCo, SyncVectorEnv": gymnasium.vector.SyncVectorEnv([mujoco] * batch),
        "Jounce, one thread": jounce.VectorEnv(num_envs=batch, threads=1, **task(2)),
        "Jounce, all cores": jounce.VectorEnv(num_envs=batch, **task(2)),
    }
    works: dict[str, Callable[[], object]] = {
        name: functools.partial(balance, env, steps, 0.1) for name, env in batches.items()
    }
    show(f"Balancing {batch} at once, at 50 Hz", works, steps * batch * ACTION_PERIOD, repeats)

    example = runpy.run_path(str(Path(__file__).parent / "examples/hopper.py"))
    hoppers = {"MuJoCo": gymnasium.make("Hopper-v5").unwrapped, "Jounce": example["hopper"]()}
    for title, size in {"Hopper, small actions": 0.05, "Hopper, random actions": 1.0}.items():
        works = {name: functools.partial(flail, env, steps, size) for name, env in hoppers.items()}
        show(title, works, steps * HOPPER_PERIOD, repeats)


if __name__ == "__main__":
    main()
