"""Cranks and motors. An equality constraint closes the crank's loop, as it must in joint coordinates."""

import math

from case import Case
from mjcf import ZERO, X, ball, body, box, element, inertial, joint
from simulation import Simulation

PISTON = 2
FULL_SPEED = 20 * math.pi


def crank(speed: float) -> Simulation:
    rod = body(joint("hinge", at=(-0.2, 0, 0)), box((0.4, 0.02, 0.02), 0.2), at=(0.3, 0, 0), name="rod")
    shaft = body(joint("hinge"), inertial((0.05, 0.05, 0.05), 5), rod)
    piston = body(joint("slide", axis=X), box((0.05, 0.05, 0.05), 0.3), at=(0.5, 0, 0), name="piston")
    pin = element("equality", element("connect", body1="rod", body2="piston", anchor=(0.2, 0, 0)))
    return Simulation(shaft, piston, gravity=ZERO, qvel=[speed, -1.25 * speed], sections=pin)


def drive(sim: Simulation, speed: float, inertia: float, most: float = math.inf) -> float:
    """An ideal motor on the first joint: applies and gives the torque that reaches `speed` in this step."""
    needed = inertia * (speed - sim.qvel()) / sim.dt + float(sim.data.qfrc_bias[0])
    sim.data.qfrc_applied[0] = torque = max(-most, min(needed, most))
    return torque


def is_between(angle: float, low: float, high: float) -> bool:
    return low <= math.degrees(angle) % 360 < high


def piston_gap() -> float:
    sim, worst = crank(FULL_SPEED), 0.0
    for _ in sim.during(1):
        drive(sim, FULL_SPEED, 0.05)
        exact = 0.1 * math.cos(sim.qpos()) + math.sqrt(0.16 - (0.1 * math.sin(sim.qpos())) ** 2)
        worst = max(worst, abs(sim.position()[0] - exact))
    return worst


def coast() -> float:
    return crank(FULL_SPEED).wait(5).kinetic_energy()


def engine() -> float:
    sim = crank(20)
    for _ in sim.during(3):
        sim.data.qfrc_applied[PISTON] = -100 if is_between(sim.qpos(), 10, 150) else 0
    return sim.qpos()


def quarter_turns() -> float:
    sim = Simulation(body(joint("hinge"), ball(0.5, 10)), qvel=[20])
    for _ in sim.during(60):
        if sim.qpos() >= 10.5 * math.tau:
            break
        sim.data.qfrc_applied[0] = 2 if is_between(sim.qpos(), 45, 135) else 0
    return sim.kinetic_energy() - 200


def work(rotor: str, seconds: float, speed: float, inertia: float, most: float = math.inf) -> float:
    """MuJoCo keeps no count of work, so this adds up each step's torque times its mean speed."""
    sim = Simulation(rotor)
    steps = [(sim.qvel(), drive(sim, speed, inertia, most)) for _ in sim.during(seconds)]
    ends = [before for before, _ in steps[1:]] + [sim.qvel()]
    return sim.dt * sum(torque * (start + end) / 2 for (start, torque), end in zip(steps, ends, strict=True))


def wheel_work() -> float:
    return work(body(joint("hinge"), ball(0.5, 10)), 3, speed=10, inertia=1, most=5)


def arm_work() -> float:
    arm = body(joint("hinge", at=(-0.5, 0, 0)), ball(0.05, 2), at=(0.5, 0, 0))
    return work(arm, 1, speed=math.pi / 2, inertia=0.502)


CASES = [
    Case("a piston follows its crank at 600 rpm", "crank at 600 rpm: piston's place", piston_gap, unit="m"),
    Case("a crank and piston coast from 600 rpm for 5 s", "coasting crank: energy at 5 s", coast),
    Case("an engine fired by over-angle runs up for 3 s", "an engine's run-up: angle at 3 s", engine),
    Case("a torque over a quarter of each turn does its work", "work over quarter turns", quarter_turns),
    Case("a motor's work is the energy that it gives a wheel", "a motor's work on a wheel", wheel_work),
    Case("a motor's work lifts an arm", "a motor's work lifting an arm", arm_work),
]
