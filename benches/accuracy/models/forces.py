"""Bodies under gravity, drag and scripted forces."""

import math
from collections.abc import Callable

import numpy as np

from case import Case
from mjcf import ZERO, Vector, ball, body, free, joint
from simulation import Array, Simulation


def pushed(
    seconds: float, law: Callable[[Simulation], Array], at: Vector = ZERO, qvel: tuple[float, ...] = ()
) -> Simulation:
    sim = Simulation(free(ball(0.1), at=at), gravity=ZERO, qvel=qvel)
    for _ in sim.during(seconds):
        sim.data.xfrc_applied[-1, :3] = law(sim)
    return sim


def velocity(sim: Simulation) -> Array:
    return np.array(sim.data.qvel[:3])


def fall() -> float:
    return -Simulation(free(ball(0.1))).wait(1).qpos(1)


def push() -> float:
    return pushed(0.25, lambda _: np.array([10.0, 0, 0])).qpos()


def terminal_speed() -> float:
    return -Simulation(body(joint("free", damping=2), ball(0.1))).wait(10).qvel(1)


def coast() -> float:
    return Simulation(body(joint("free", damping=2), ball(0.1)), gravity=ZERO, qvel=[5]).wait(1).qvel()


def fall_through_air() -> float:
    air, radius, mass = 1.225, 0.02, 0.0027
    # MuJoCo's drag coefficient includes the half, and its way to buoyancy is to cancel some gravity.
    shape = ball(radius, mass, fluidshape="ellipsoid", fluidcoef=(0.47 / 2, 0, 0, 0, 0))
    buoyed = air * 4 / 3 * math.pi * radius**3 / mass
    return -Simulation(free(shape, gravcomp=buoyed), air=air).wait(1).qvel(1)


def drag() -> float:
    return pushed(1, lambda sim: -2 * velocity(sim), qvel=(5,)).qvel()


def spring() -> float:
    sim = pushed(10, lambda sim: -40 * sim.position(), at=(0.5, 0, 0))
    return sim.kinetic_energy() + 20 * sim.qpos() ** 2


def orbit() -> float:
    def pull(sim: Simulation) -> Array:
        return -(math.pi**2) * sim.position() / math.hypot(*sim.position()) ** 3

    return math.hypot(*pushed(40, pull, at=(1, 0, 0), qvel=(0, math.pi)).position())


def thruster() -> float:
    return pushed(0.5, lambda sim: 10 * sim.rotation()[:, 0], qvel=(0, 0, 0, 0, 0, 10)).qvel(1)


def controller() -> float:
    return pushed(
        0.25, lambda sim: 100 * (np.array([1.0, 0, 0]) - sim.position()) - 10 * velocity(sim)
    ).qpos()


CASES = [
    Case("a stone falls for 1 s", "a fall of 1 s", fall),
    Case("a force of 10 N moves 1 kg for 0.25 s", "a steady push", push),
    Case("a damping of 2/s gives a terminal speed", "damping: terminal speed", terminal_speed),
    Case("a damping of 2/s slows a coasting body for 1 s", "damping: speed after 1 s", coast),
    Case("a table-tennis ball falls through air for 1 s", "a light ball's fall in air", fall_through_air),
    Case("a scripted drag of −2v slows a body for 1 s", "scripted drag", drag),
    Case("a scripted spring of 1 Hz keeps its energy for 10 s", "scripted spring: energy at 10 s", spring),
    Case("a circular orbit of 2 s keeps its radius for 20 turns", "orbit: radius after 20 turns", orbit),
    Case("a thruster on a body that spins at 10 rad/s pushes for 0.5 s", "a spinning thruster", thruster),
    Case("a scripted PD controller is on its curve at 0.25 s", "scripted PD controller", controller),
    Case("a timed move takes a dynamic body 2 m in 0.5 s", "a timed move", None),
]
