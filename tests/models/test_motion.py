"""Models follow MuJoCo's joint angles under the same controls, until the first contact or limit."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from harness import GYMNASIUM, Array, pose_map, printed, quoted, y_up

TOLERANCE = 0.005
DURATION = 0.2
# Jounce runs at its default rate, and MuJoCo at its file's, which is rounded down to divide Jounce's step.
RATE = 120

# Each pose is inside all limits, and clear of the floor.
CASES = {
    "hopper": (
        GYMNASIUM / "hopper.xml",
        {"rootz": 1.6, "thigh_joint": -0.8, "leg_joint": -0.8, "foot_joint": -0.3},
        [-0.2, -0.2, 0.2],
    ),
    "ant": (
        GYMNASIUM / "ant.xml",
        {"ankle_1": 0.8, "ankle_2": -0.8, "ankle_3": -0.8, "ankle_4": 0.8},
        [0.1, 0.05, -0.1, -0.05, 0.08, -0.1, -0.06, 0.1],
    ),
    "inverted_double_pendulum": (
        GYMNASIUM / "inverted_double_pendulum.xml",
        {"hinge": 0.2, "hinge2": -0.3},
        [0.2],
    ),
    "actuators": (
        Path(__file__).parent / "files/actuators.xml",
        {},
        [0.5, 2, 0.3, 1, 0.4, 3, 0.5, 0.2, 0.3, -0.3],
    ),
}


def scalar_joints(model: mujoco.MjModel) -> list[int]:
    return [
        index for index in range(model.njnt) if model.jnt_type[index] >= mujoco.mjtJoint.mjJNT_SLIDE.value
    ]


def by_mujoco(model: mujoco.MjModel, pose: dict[str, float], controls: list[float]) -> Array:
    """The joints' positions after each of Jounce's steps."""
    substeps = int(np.ceil(1 / RATE / model.opt.timestep))
    model.opt.timestep = 1 / RATE / substeps
    data = mujoco.MjData(model)
    for name, value in pose.items():
        data.joint(name).qpos = value
    data.ctrl = controls
    rows = []
    for _ in range(round(DURATION * RATE)):
        mujoco.mj_step(model, data, substeps)
        if data.ncon or data.nl:
            break
        rows.append(data.qpos[model.jnt_qposadr[scalar_joints(model)]])
    return np.array(rows)


@pytest.mark.parametrize("case", CASES)
def test_joints_follow_mujoco(case: str, figures: list[str]) -> None:
    path, pose, controls = CASES[case]
    model = mujoco.MjModel.from_xml_path(str(path))
    theirs = by_mujoco(model, pose, controls)
    assert len(theirs) >= 0.1 * RATE, "a contact or a limit comes too soon to show much"
    assert np.ptp(theirs, axis=0).max() > 20 * TOLERANCE, "it moves too little to show much"

    script = f"(scene :gravity {y_up(model.opt.gravity).tolist()})\n".replace(",", "")
    script += f'(model "M" {quoted(path)} :pose {pose_map(pose)})\n'
    for actuator, control in zip(map(model.actuator, range(model.nu)), controls, strict=True):
        name = actuator.name or model.joint(actuator.trnid[0]).name
        script += f"(command {quoted(f'M/{name}')} {control})\n"
    readings = " ".join(
        f'({"angle" if joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE.value else "travel"} "M/{joint.name}")'
        for joint in map(model.joint, scalar_joints(model))
    )
    script += f"(each-step (println {readings}))"
    ours = np.array(printed(script, "--for", f"{DURATION + 2 / RATE}s"))[1 : len(theirs) + 1]
    error = np.abs(ours - theirs).max(axis=0)
    figures.append(f"{case}: within {error.max():.1e} of MuJoCo for {len(theirs) / RATE:.3f} s")
    assert error.max() < TOLERANCE, error
