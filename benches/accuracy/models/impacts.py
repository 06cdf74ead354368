"""Bounces and blows. MuJoCo has no coefficient of restitution, so it has only the case that needs none."""

from itertools import product

from case import Case
from mjcf import ZERO, box, free
from simulation import Simulation


def scatter() -> float:
    size, sides = (0.2, 0.2, 0.2), (-0.125, 0.125)
    others = [free(box(size), at=place) for place in product((0, 0.25), sides, sides)]
    sim = Simulation(free(box(size, 2), at=(-1, 0.03, 0.05)), *others, gravity=ZERO, qvel=[5], friction=0.5)
    return float(sim.model.body_mass[1:] @ sim.wait(2).data.qvel[::6])


CASES = [
    Case("a ball dropped 1 m bounces at a restitution of 0.3", "bounce at e = 0.3: height", None),
    Case("a ball dropped 1 m bounces at a restitution of 0.5", "bounce at e = 0.5: height", None),
    Case("a ball dropped 1 m bounces at a restitution of 0.8", "bounce at e = 0.8: height", None),
    Case("a ball at a restitution of 0.8 has its fifth bounce", "fifth bounce at e = 0.8", None),
    Case("a ball at a restitution of 1 has its twentieth bounce", "twentieth bounce at e = 1", None),
    Case("a ball at 10 m/s comes back from a wall on time", "rebound at 10 m/s: place", None),
    Case("an oblique bounce grips", "oblique bounce that grips", None),
    Case("an oblique bounce slips", "oblique bounce that slips", None),
    Case("a row of balls that touch passes a blow to the last", "Newton's cradle, touching", None),
    Case("a row of balls 1 mm apart passes a blow to the last", "Newton's cradle, 1 mm apart", None),
    Case("a cue ball meets two that touch, and comes back", "a cue ball on two at once", None),
    Case("a half-ball cut at 2 m/s sends the other ball off at 30°", "half-ball cut: angle", None),
    Case("a free bat at 10 rad/s hits a ball", "bat and ball: speed", None),
    Case("eight bouncy rods tumble in a box for 10 s and keep their energy", "rods: energy at 10 s", None),
    Case("a box that scatters eight others leaves the momentum as it was", "nine boxes: momentum", scatter),
]
