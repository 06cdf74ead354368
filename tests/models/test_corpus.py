"""Of the packages' models that MuJoCo or PyBullet loads, 95 % run for a second, and the rest say why not."""

import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mujoco
import pybullet
import pytest

from harness import DM_CONTROL, GYMNASIUM, PACKAGES, PYBULLET, ROBOT_DATA, jounce, quoted

FOLDERS = {
    "gymnasium": GYMNASIUM,
    "pybullet": PYBULLET,
    "dm-control": DM_CONTROL,
    "example-robot-data": ROBOT_DATA,
}
# A thousand generated blobs, all alike, would drown the other files in one count.
BLOBS = "pybullet's random_urdfs"

# In m/s. A second's fall reaches 10.
BLOWN_UP = 50

SCRIPT = """
(model "M" {path}{options})
(var fastest 0)
(each-step (doseq [b (bodies :tag "M")] (set! fastest (max fastest (speed b)))))
(seq (wait 1s) (println fastest))
"""


def models() -> dict[Path, str]:
    """Each URDF and MJCF file, with the group that it is counted in."""
    return {
        path: BLOBS if "random_urdfs" in path.parts else package
        for package, folder in FOLDERS.items()
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".urdf", ".xml") and re.search(rb"<(robot|mujoco)[\s>]", path.read_bytes())
    }


def is_loaded_by_others(path: Path) -> bool:
    pybullet.resetSimulation()
    # Each format's own program goes first: PyBullet aborts on some MJCF that MuJoCo loads.
    by_mujoco = mujoco.MjModel.from_xml_path
    loaders = [pybullet.loadURDF, by_mujoco] if path.suffix == ".urdf" else [by_mujoco, pybullet.loadMJCF]
    for load in loaders:
        try:
            if load(str(path)) != ():
                return True
        except (pybullet.error, ValueError):
            pass
    return False


def failure(path: Path) -> str | None:
    """Why a model does not run. A robot's base is fixed, since in free fall its joints bear nothing."""
    has_joints = re.search(rb'type="(revolute|continuous|prismatic|spherical)"', path.read_bytes())
    options = " :fixed true" if path.suffix == ".urdf" and has_joints else ""
    run = jounce(SCRIPT.format(path=quoted(path), options=options), "--for", "1.01s")
    if run.returncode == 0:
        return None if float(run.stdout) < BLOWN_UP else f"blew up in silence, to {float(run.stdout):.0f} m/s"
    if runaway := re.search(r'× (".*" moves too fast)', run.stderr):
        return f"stopped: {runaway[1]}"
    error = re.search(r"× (.*?)\n\s*╭─\[(.*?\.(?:urdf|xml):\d+)", run.stderr, re.DOTALL)
    if error is None:
        return f"failed with no place in its file: {run.stderr[-500:]}"
    return f"refused at {Path(error[2]).name}: {' '.join(error[1].replace('│', '').split())}"


def test_public_models_run(pytestconfig: pytest.Config, figures: list[str]) -> None:
    groups = models()
    if not pytestconfig.getoption("--whole-corpus"):
        groups = {path: group for path, group in groups.items() if group != BLOBS or path.stem < "010"}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        running = pool.map(failure, groups)
        pybullet.connect(pybullet.DIRECT)
        counted = [path for path in groups if is_loaded_by_others(path)]
        pybullet.disconnect()
        failures = {path: why for path, why in zip(groups, running, strict=True) if why}

    totals = Counter(groups[path] for path in counted)
    ran = Counter(groups[path] for path in counted if path not in failures)
    figures += [f"{group}: {ran[group]} of {total} run" for group, total in totals.items()]
    figures += [f"  {path.relative_to(PACKAGES)}: {failures[path]}" for path in counted if path in failures]
    assert set(totals) == {*FOLDERS, BLOBS}
    assert ran.pop(BLOBS, 0) >= 0.95 * totals.pop(BLOBS)
    figures.append(f"without the random ones: {ran.total()} of {totals.total()} run")
    assert ran.total() >= 0.95 * totals.total()
    assert not {path: why for path, why in failures.items() if not why.startswith(("refused", "stopped"))}
