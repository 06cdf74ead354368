"""Springs, as MuJoCo's own tendons and joint stiffness."""

import math

from case import Case
from mjcf import ZERO, X, ball, body, element, free, joint
from simulation import Simulation, period


def tethered(damping: float = 0) -> Simulation:
    ends = element("site", site="anchor"), element("site", site="bob")
    tendon = element("tendon", element("spatial", *ends, stiffness=100, springlength=1, damping=damping))
    bob = free(ball(0.05), element("site", name="bob"), at=(1.2, 0, 0))
    return Simulation(element("site", name="anchor"), bob, gravity=ZERO, sections=tendon)


def amplitude() -> float:
    sim = tethered().wait(10)
    return math.hypot(sim.qpos() - 1, sim.qvel() / 10)


def spring_period() -> float:
    sim = tethered()
    return period([(time, sim.qpos() - 1) for time in sim.during(10)])


def damped() -> float:
    return tethered(damping=1).wait(2.5).qpos() - 1


def slider() -> float:
    spring = joint("slide", axis=X, stiffness=10000, springref=-0.02)
    sim = Simulation(body(spring, ball(0.05)), gravity=ZERO).wait(2)
    return math.hypot(sim.qpos() + 0.02, sim.qvel() / 100)


CASES = [
    Case("a spring joint of 1.6 Hz keeps its amplitude for 10 s", "1.6 Hz: amplitude at 10 s", amplitude),
    Case("a spring joint has its period", "1.6 Hz: period", spring_period),
    Case("a damped spring joint is on its curve at 2.5 s", "1.6 Hz, damped: stretch at 2.5 s", damped),
    Case("a slider's spring of 16 Hz keeps its amplitude for 2 s", "16 Hz: amplitude at 2 s", slider),
]
