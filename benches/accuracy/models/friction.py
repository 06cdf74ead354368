"""Sliding and rolling. As in the tests, a slope is a level ground under a tilted gravity."""

import math
from collections.abc import Sequence
from itertools import product

from case import Case
from mjcf import Y, Z, ball, body, box, cylinder, free, ground, joint
from simulation import G, Simulation

SLAB = free(box((0.4, 0.1, 0.4)), at=(0, 0.05, 0))
BALL = free(ball(0.1), at=(0, 0.1, 0))


def on_ground(thing: str, slope: float = 0, friction: float = 0.5, qvel: Sequence[float] = ()) -> Simulation:
    gravity = G * math.sin(math.radians(slope)), -G * math.cos(math.radians(slope)), 0
    return Simulation(ground(), thing, gravity=gravity, friction=friction, qvel=qvel)


def slide() -> float:
    return on_ground(SLAB, qvel=[5]).wait(2).qpos()


def slide_down() -> float:
    return on_ground(SLAB, slope=30, friction=0.3).wait(2).qpos()


def hold() -> float:
    return on_ground(SLAB, slope=26).wait(10).qpos()


def ball_down() -> float:
    return on_ground(BALL, slope=20).wait(2).qpos()


def cylinder_down() -> float:
    return on_ground(free(cylinder(0.1, 0.1, Z), at=(0, 0.1, 0)), slope=20).wait(2).qpos()


def slide_to_roll() -> float:
    return on_ground(BALL, friction=0.2, qvel=[5]).wait(2).qvel()


def marble() -> float:
    return on_ground(free(ball(0.01), at=(0, 0.01, 0)), qvel=[2, 0, 0, 0, 0, -200]).wait(10).qpos()


def car(speed: float) -> Simulation:
    places = product((-1.1, 1.1), (-0.3,), (-0.85, 0.85))
    wheels = [body(joint("hinge"), cylinder(0.3, 0.2, Z, 20), at=place) for place in places]
    qvel = [speed, 0, 0, 0, 0, 0] + [-speed / 0.3] * 4
    return on_ground(free(box((3, 0.4, 1.4), 1000), *wheels, at=(0, 0.6, 0)), friction=1, qvel=qvel)


def creep() -> float:
    sim = car(0).wait(120)
    return math.hypot(sim.qpos(0), sim.qpos(2))


def turntable() -> float:
    # A mocap body has no velocity to give by friction, so this one is too heavy to slow.
    table = body(joint("hinge", axis=Y, armature=1e9), cylinder(2, 0.2, Y), at=(0, -0.1, 0))
    load = free(box((0.2, 0.1, 0.2)), at=(1, 0.05, 0))
    x, _, z = Simulation(table, load, friction=1, qvel=[2, 0, 0, -2, 0, 2, 0]).wait(20).position()
    return math.hypot(x, z)


CASES = [
    Case("a box slides to rest from 5 m/s", "a slide to rest: distance", slide),
    Case("a box slides down 30° for 2 s", "a slide down 30°", slide_down),
    Case("a box holds on 26°, just under its angle of friction", "a box on 26°: creep", hold, unit="m"),
    Case("a ball rolls down 20° for 2 s", "a ball rolls down 20°", ball_down),
    Case("a cylinder rolls down 20° for 2 s", "a cylinder rolls down 20°", cylinder_down),
    Case("a sliding ball ends up rolling", "from sliding to rolling: speed", slide_to_roll),
    Case("a marble rolls on at 2 m/s for 10 s", "a marble: distance in 10 s", marble),
    Case("a car on free wheels stays put for 2 min", "parked car: creep in 2 min", creep, unit="m"),
    Case("a car coasts at 15 m/s for 10 s", "coasting car: speed at 10 s", lambda: car(15).wait(10).qvel()),
    Case("a box rides a turntable at 2 rad/s for 20 s", "on a turntable: radius at 20 s", turntable),
]
