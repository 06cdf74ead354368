"""Runs Jounce, and finds the models that public packages hold."""

import json
import os
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

JOUNCE = Path(os.environ.get("JOUNCE") or Path(__file__).parents[2] / "target/debug/jounce").resolve()

PACKAGES = Path(sysconfig.get_path("purelib"))
GYMNASIUM = PACKAGES / "gymnasium/envs/mujoco/assets"
PYBULLET = PACKAGES / "pybullet_data"
DM_CONTROL = PACKAGES / "dm_control"
ROBOT_DATA = PACKAGES / "cmeel.prefix/share/example-robot-data/robots"

# Takes a vector from a file's axes, in which z is up, to the scene's.
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

# In seconds. It only ends a hang.
PATIENCE = 900


def y_up(vector: ArrayLike) -> Array:
    return Y_UP @ np.asarray(vector, dtype=float)


def z_up(vector: ArrayLike) -> Array:
    return Y_UP.T @ np.asarray(vector, dtype=float)


def quoted(text: str | Path) -> str:
    """A string of Jounce."""
    return json.dumps(str(text), ensure_ascii=False)


def pose_map(pose: dict[str, float]) -> str:
    """A map of Jounce."""
    return "{" + " ".join(f"{quoted(name)} {float(value)!r}" for name, value in pose.items()) + "}"


def jounce(source: str, *args: str) -> subprocess.CompletedProcess[str]:
    """Runs a script."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "main.jnc")
        script.write_text(source, encoding="utf-8")
        command = [str(JOUNCE), "run", str(script), *args]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE)


def printed(source: str, *args: str) -> list[list[float]]:
    """The numbers on each line that a script prints. The script must succeed."""
    run = jounce(source, *args)
    assert run.returncode == 0, run.stderr
    number = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
    return [[float(text) for text in number.findall(line)] for line in run.stdout.splitlines()]
