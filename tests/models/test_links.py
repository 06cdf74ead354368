"""Each link's mass and inertia, and its place in five random poses, agree with MuJoCo or PyBullet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pybullet
import pytest

from harness import DM_CONTROL, GYMNASIUM, PYBULLET, ROBOT_DATA, Y_UP, Array, pose_map, printed, quoted

TOLERANCE = 1e-3
POSES = 5
# In kg. No body that has mass is lighter, though a marker in pusher.xml weighs 0.4 of this.
LEAST_MASS = 1e-9

MJCF = [
    *(GYMNASIUM / f"{name}.xml" for name in "ant half_cheetah hopper humanoid pusher swimmer".split()),
    GYMNASIUM / "inverted_double_pendulum.xml",
    *(DM_CONTROL / f"suite/{name}.xml" for name in "cheetah dog finger fish humanoid_CMU walker".split()),
    DM_CONTROL / "third_party/kinova/jaco_arm.xml",
    Path(__file__).parent / "files/compiler.xml",
]
URDF = [
    PYBULLET / "a1/a1.urdf",
    PYBULLET / "franka_panda/panda.urdf",
    PYBULLET / "kuka_iiwa/model.urdf",
    PYBULLET / "xarm/xarm6_with_gripper.urdf",
    ROBOT_DATA / "anymal_b_simple_description/robots/anymal.urdf",
    ROBOT_DATA / "solo_description/robots/solo12.urdf",
    ROBOT_DATA / "ur_description/urdf/ur5_robot.urdf",
]

Pose = dict[str, float]


@dataclass
class Link:
    """In the file's axes. The inertia is about the centre of mass, in the link's frame."""

    position: Array
    rotation: Array
    mass: float
    center: Array
    inertia: Array


Sample = tuple[Pose, dict[str, Link]]


def matrix(w_first: Array) -> Array:
    result = np.zeros(9)
    mujoco.mju_quat2Mat(result, np.asarray(w_first, dtype=float))
    return result.reshape(3, 3)


def by_mujoco(path: Path, random: np.random.Generator) -> Iterator[Sample]:
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    for _ in range(POSES):
        pose = {}
        for joint in map(model.joint, range(model.njnt)):
            if joint.type[0] in (mujoco.mjtJoint.mjJNT_HINGE.value, mujoco.mjtJoint.mjJNT_SLIDE.value):
                value = random.uniform(*(joint.range if joint.limited[0] else (-1, 1)))
                data.qpos[joint.qposadr[0]] = pose[joint.name or f"joint{joint.id}"] = value
        mujoco.mj_kinematics(model, data)
        links = {}
        for body in map(model.body, range(1, model.nbody)):
            state, axes = data.body(body.id), matrix(body.iquat)
            links[body.name or f"body{body.id}"] = Link(
                state.xpos.copy(),
                matrix(state.xquat),
                body.mass[0],
                state.xipos.copy(),
                axes @ np.diag(body.inertia) @ axes.T,
            )
        yield pose, links


def by_pybullet(path: Path, random: np.random.Generator) -> Iterator[Sample]:
    robot = ElementTree.parse(path).getroot()
    mimics = {joint.get("name"): mimic for joint in robot.iter("joint") for mimic in joint.findall("mimic")}
    # PyBullet makes up a mass of 1 kg for these.
    massless = {link.get("name") for link in robot.findall("link") if link.find("inertial") is None}
    pybullet.connect(pybullet.DIRECT)
    flags = pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_IGNORE_VISUAL_SHAPES
    body = pybullet.loadURDF(str(path), flags=flags)
    joints = [pybullet.getJointInfo(body, index) for index in range(pybullet.getNumJoints(body))]
    moving = {joint[1].decode(): joint for joint in joints if joint[2] != pybullet.JOINT_FIXED}

    def link(index: int, name: str) -> Link:
        mass, _, moments, offset, turn = pybullet.getDynamicsInfo(body, index)[:5]
        position, rotation = (0, 0, 0), (0, 0, 0, 1)
        if index >= 0:
            position, rotation = pybullet.getLinkState(body, index, computeForwardKinematics=True)[4:6]
        frame, axes = matrix(np.roll(rotation, 1)), matrix(np.roll(turn, 1))
        center, inertia = position + frame @ offset, axes @ np.diag(moments) @ axes.T
        return Link(np.array(position), frame, 0 if name in massless else mass, center, inertia)

    for _ in range(POSES):
        pose = {
            name: random.uniform(*(joint[8:10] if joint[8] <= joint[9] else (-3, 3)))
            for name, joint in moving.items()
            if name not in mimics
        }
        for name, joint in moving.items():
            if (mimic := mimics.get(name)) is None:
                value = pose[name]
            else:
                value = pose[mimic.attrib["joint"]] * float(mimic.get("multiplier", 1))
                value += float(mimic.get("offset", 0))
            pybullet.resetJointState(body, joint[0], value)
        names = [pybullet.getBodyInfo(body)[0].decode(), *(joint[12].decode() for joint in joints)]
        yield pose, {name: link(index, name) for index, name in enumerate(names, -1) if name != "world"}
    pybullet.disconnect()


def by_jounce(path: Path, samples: list[Sample]) -> Iterator[Link]:
    names = " ".join(quoted(f"M/{name}") for name in samples[0][1])
    script = f"""
        (model "M" {quoted(path)})
        (defn show [b]
          (println (mass b) (position b) (center-of-mass b) (inertia-tensor b)
                   (to-world b [1 0 0]) (to-world b [0 1 0]) (to-world b [0 0 1])))
    """
    for pose, _ in samples:
        script += f'(set-pose "M" {pose_map(pose)}) (doseq [b [{names}]] (show b))\n'
    for mass, *numbers in printed(script, "--for", "0s"):
        rows = np.reshape(numbers, (8, 3))
        yield Link(rows[0] @ Y_UP, (rows[5:] @ Y_UP).T, mass, rows[1] @ Y_UP, rows[2:5])


@pytest.mark.parametrize("path", MJCF + URDF, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_links_agree(path: Path, figures: list[str]) -> None:
    reference = by_pybullet if path.suffix == ".urdf" else by_mujoco
    samples = list(reference(path, np.random.default_rng(0)))
    expected = [entry for _, links in samples for entry in links.items()]
    size = max(np.linalg.norm(link.position) for _, link in expected)
    worst = 0.0
    for (name, theirs), ours in zip(expected, by_jounce(path, samples), strict=True):
        mass = max(theirs.mass, LEAST_MASS) if theirs.mass else 0
        errors = {
            "position": np.linalg.norm(ours.position - theirs.position) / size,
            "rotation": np.abs(ours.rotation - theirs.rotation).max(),
            "mass": abs(ours.mass - mass) / (mass or LEAST_MASS),
        }
        if theirs.mass:
            errors["centre of mass"] = np.linalg.norm(ours.center - theirs.center) / size
        if theirs.mass and theirs.inertia.any():
            errors["inertia"] = np.abs(ours.inertia - theirs.inertia).max() / theirs.inertia.max()
        for what, error in errors.items():
            assert error < TOLERANCE, f"the {what} of {name}: {ours}, but it should be {theirs}"
        worst = max(worst, *errors.values())
    figures.append(f"{path.parent.name}/{path.name}: {len(samples[0][1])} links, within {worst:.1e}")
