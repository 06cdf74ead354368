"""Tops and tumbling bodies."""

from case import Case
from mjcf import ZERO, X, Y, ball, body, box, cylinder, free, ground, inertial, joint
from simulation import Simulation, period


def precession() -> float:
    return Simulation(free(inertial((1, 1, 1.5))), gravity=ZERO, qvel=[*ZERO, 1, 0, 10]).wait(10).qvel(3)


def racket() -> float:
    sim = Simulation(free(inertial((1, 2, 3))), gravity=ZERO, qvel=[*ZERO, 0.1, 10, 0])
    return period([(time, sim.qvel(4)) for time in sim.during(12)])


def brick() -> float:
    return Simulation(free(box((0.1, 0.3, 0.6))), gravity=ZERO, qvel=[*ZERO, 3, 5, 8]).wait(30).energy()


def wheel() -> float:
    sim = Simulation(body(joint("hinge", axis=X), cylinder(0.3, 0.2, X)), gravity=ZERO)
    sim.data.qfrc_applied[0] = 0.45
    return sim.wait(1).qvel()


def gyroscope() -> float:
    disc = body(joint("ball", at=(-0.1, 0, 0)), cylinder(0.1, 0.02, X), at=(0.1, 0, 0))
    return float(Simulation(disc, qvel=[100, 1.962, 0]).wait(10).position()[1])


def top() -> float:
    parts = inertial((0.003, 0.005, 0.003)), ball(0.01, pos=(0, -0.1, 0)), cylinder(0.1, 0.01, Y)
    sim = Simulation(ground(), free(*parts, at=(0, 0.1039693, 0), euler=(0, 0, 20)), friction=0)
    sim.data.qvel[3:] = sim.rotation().T @ (-19.435806, 56.776612, 0)
    return sim.wait(5).tilt()


CASES = [
    Case("a free symmetric top precesses for 10 s", "free precession for 10 s", precession),
    Case("a racket spun about its middle axis flips with its period", "a racket's flips: period", racket),
    Case("a tumbling brick keeps its energy for 30 s", "tumbling brick: energy at 30 s", brick),
    Case("a wheel whose shape is turned to lie along x has its inertia", "a turned wheel's inertia", wheel),
    Case("a level gyroscope stays level for 10 s", "gyroscope: droop in 10 s", gyroscope, unit="m"),
    Case("a top on a slippery floor keeps its tilt of 20° for 5 s", "a top on a floor: tilt at 5 s", top),
]
