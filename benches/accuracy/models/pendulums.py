"""Pendulums and chains, in joint coordinates."""

import math
from functools import partial

from case import Case
from mjcf import ZERO, Vector, ball, body, capsule, joint
from simulation import G, Simulation, period


def pendulum(degrees: float) -> Simulation:
    x, y = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return Simulation(body(joint("hinge", at=(-x, y, 0)), ball(0.05), at=(x, 1 - y, 0)))


def swing_period() -> float:
    sim = pendulum(30)
    return period([(time, sim.position()[0]) for time in sim.during(10)])


def swing_energy(degrees: float, seconds: float) -> float:
    return pendulum(degrees).wait(seconds).energy()


def coasting_arm() -> float:
    arm = body(joint("hinge", at=(-0.5, 0, 0)), ball(0.05), at=(0.5, 0, 0))
    return Simulation(arm, gravity=ZERO, qvel=[10]).wait(10).qvel()


def double_pendulum() -> Simulation:
    link = joint("hinge", at=(-1, 0, 0)), ball(0.05)
    return Simulation(body(*link, body(*link, at=(1, 0, 0)), at=(1, 2, 0)))


def chain(load: float, degrees: float) -> Simulation:
    step: Vector = (0.2 * math.sin(math.radians(degrees)), -0.2 * math.cos(math.radians(degrees)), 0)
    middle: Vector = (step[0] / 2, step[1] / 2, 0)
    rest = body(joint("ball"), ball(0.1, load), at=step)
    for link in reversed(range(10)):
        shape = body(capsule(0.04, 0.2, step, 0.1), at=middle)
        rest = body(joint("ball"), shape, rest, at=step if link else (0, 2, 0))
    return Simulation(rest)


def chain_length(load: float) -> float:
    return 2 - float(chain(load, 0).wait(3).position()[1])


CASES = [
    Case("a 1 m pendulum from 30° has its period", "from 30°: period", swing_period),
    Case(
        "a 1 m pendulum from 30° keeps its energy for 60 s",
        "from 30°: energy at 60 s",
        partial(swing_energy, 30, 60),
    ),
    Case(
        "a 1 m pendulum from 90° keeps its energy for 10 s",
        "from 90°: energy at 10 s",
        partial(swing_energy, 90, 10),
    ),
    Case(
        "a 1 m pendulum from 90° keeps its energy for 60 s",
        "from 90°: energy at 60 s",
        partial(swing_energy, 90, 60),
    ),
    Case("an unbalanced arm coasts at 10 rad/s for 10 s", "unbalanced arm: speed at 10 s", coasting_arm),
    Case(
        "a double pendulum from the level keeps its energy for 10 s",
        "double pendulum: energy at 10 s",
        lambda: double_pendulum().wait(10).energy() - G,
    ),
    Case(
        "a double pendulum from the level has its tip in place at 2 s",
        "double pendulum: tip at 2 s",
        lambda: double_pendulum().wait(2).position()[0],
    ),
    Case("a chain of 1 kg holds 100 kg", "100 kg on a 1 kg chain: length", partial(chain_length, 100)),
    Case("a chain of 1 kg holds 1000 kg", "1,000 kg on a 1 kg chain: length", partial(chain_length, 1000)),
    Case(
        "100 kg on a chain of 1 kg swings from 60° and keeps its energy for 10 s",
        "100 kg swung on it: energy at 10 s",
        lambda: chain(100, 60).wait(10).energy() - G,
    ),
]
