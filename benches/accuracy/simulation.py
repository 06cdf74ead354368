"""Steps and reads a MuJoCo model, with its default step, integrator, solver and contact softness."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcf import Vector, element

Array = NDArray[np.float64]

G = 9.81

# Instability is reported in the table, and MuJoCo would also write it to a file in the current folder.
mujoco.set_mju_user_warning(lambda _: None)


class UnstableError(Exception):
    """MuJoCo has found its state to be diverging, and has started again."""


class Simulation:
    """Bodies are numbered from 1 in the order written, and -1 is the last."""

    def __init__(
        self,
        *bodies: str,
        gravity: Vector = (0, -G, 0),
        qvel: Sequence[float] = (),
        friction: float | None = None,
        air: float = 0,
        sections: str = "",
    ) -> None:
        """`qvel` gives the first joint velocities. Nothing collides without a `friction`, which all share."""
        if friction is None:
            contacts = element("geom", contype=0, conaffinity=0)
        else:
            contacts = element("geom", friction=friction, condim=3 if friction else 1)
        scene = element("option", gravity=gravity, density=air), element("default", contacts)
        xml = element("mujoco", *scene, element("worldbody", *bodies), sections)
        self.model = mujoco.MjModel.from_xml_string(xml)
        self.data = mujoco.MjData(self.model)
        self.dt = float(self.model.opt.timestep)
        self.data.qvel[: len(qvel)] = qvel
        mujoco.mj_forward(self.model, self.data)

    def during(self, seconds: float) -> Iterator[float]:
        """Yields the time before each step, when the readings are fresh and forces can be set."""
        for _ in range(round(seconds / self.dt)):
            mujoco.mj_step1(self.model, self.data)
            yield self.data.time
            mujoco.mj_step2(self.model, self.data)
        self._settle()

    def wait(self, seconds: float) -> "Simulation":
        mujoco.mj_step(self.model, self.data, round(seconds / self.dt))
        self._settle()
        return self

    def _settle(self) -> None:
        if self.data.warning.number.any():
            raise UnstableError
        # A step leaves the bodies' poses as they were at its start.
        mujoco.mj_forward(self.model, self.data)

    def position(self, body: int = -1) -> Array:
        return np.array(self.data.xpos[body])

    def rotation(self, body: int = -1) -> Array:
        return np.array(self.data.xmat[body]).reshape(3, 3)

    def tilt(self) -> float:
        x, y, z = self.rotation()[:, 1]
        return math.atan2(math.hypot(x, z), y)

    def qpos(self, index: int = 0) -> float:
        return float(self.data.qpos[index])

    def qvel(self, index: int = 0) -> float:
        """A free body has its velocity in the world's frame, and then its angular velocity in its own."""
        return float(self.data.qvel[index])

    def kinetic_energy(self) -> float:
        mujoco.mj_energyVel(self.model, self.data)
        return float(self.data.energy[1])

    def energy(self) -> float:
        """Kinetic energy, with the potential energy of gravity above y = 0 and of springs."""
        mujoco.mj_energyPos(self.model, self.data)
        return self.kinetic_energy() + float(self.data.energy[0])


def period(samples: Sequence[tuple[float, float]]) -> float:
    """The mean time between the falls through 0 of a series of times and values."""
    falls = [t0 + (t1 - t0) * a / (a - b) for (t0, a), (t1, b) in pairwise(samples) if a > 0 >= b]
    return (falls[-1] - falls[0]) / (len(falls) - 1)
