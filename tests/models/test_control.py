"""Panda under control: its holding torques, `reach`, and a pick and place."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pybullet
import pytest

from harness import PYBULLET, Array, pose_map, printed, quoted, y_up

PANDA = PYBULLET / "franka_panda/panda.urdf"
JOINTS = [f"panda_joint{number}" for number in range(1, 8)]
FINGERS = {"panda_finger_joint1": 0.02}
MODEL = f'(model "Panda" {quoted(PANDA)} :fixed true :hits [])\n'
HAND = '"Panda/panda_grasptarget"'
HAND_LINK = 11


@pytest.fixture(scope="module")
def panda() -> Iterator[int]:
    pybullet.connect(pybullet.DIRECT)
    pybullet.setGravity(0, 0, -9.81)
    yield pybullet.loadURDF(str(PANDA), useFixedBase=True, flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
    pybullet.disconnect()


def random_poses(panda: int, count: int) -> Array:
    """They keep a tenth of each range from its limits."""
    low, high = np.array([pybullet.getJointInfo(panda, joint)[8:10] for joint in range(7)]).T
    poses: Array = low + (high - low) * np.random.default_rng(1).uniform(0.1, 0.9, (count, 7))
    return poses


def vector(numbers: Array) -> str:
    return "[" + " ".join(repr(float(number)) for number in numbers) + "]"


def test_holding_torques_agree_with_inverse_dynamics(panda: int) -> None:
    poses = random_poses(panda, 5)
    efforts = " ".join(f'(effort "Panda/{joint}")' for joint in JOINTS)
    steps = [
        f"""(let [goal {pose_map(dict(zip(JOINTS, pose, strict=True)) | FINGERS)}]
              (set-pose "Panda" goal)
              (during 0.2s (hold-pose "Panda" goal))
              (println {efforts}))"""
        for pose in poses
    ]
    for pose, measured in zip(poses, printed(MODEL + f"(seq {' '.join(steps)} (halt))"), strict=True):
        expected = pybullet.calculateInverseDynamics(panda, [*pose, 0.02, 0.02], [0] * 9, [0] * 9)[:7]
        assert measured == pytest.approx(expected, rel=0.01, abs=1e-3)


def test_reach_finds_each_frame_that_the_hand_can_have(panda: int) -> None:
    steps = []
    for pose in random_poses(panda, 10):
        for joint, angle in enumerate(pose):
            pybullet.resetJointState(panda, joint, angle)
        place, rotation = pybullet.getLinkState(panda, HAND_LINK, computeForwardKinematics=True)[4:6]
        steps.append(
            f"""(let [p {vector(y_up(place))} r (* (rot [1 0 0] -90deg) {vector(np.array(rotation))})]
                  (during 5s (reach {HAND} p :rotation r))
                  (println (distance {HAND} p) (length (- (to-world {HAND} [1 1 0]) (rotate r [1 1 0])))
                           (length (- (to-world {HAND} [0 0 1]) (rotate r [0 0 1])))))"""
        )
    errors = printed(MODEL + f"(seq {' '.join(steps)} (halt))")
    assert np.array(errors) == pytest.approx(np.zeros((len(steps), 3)), abs=1e-4)


def test_pick_and_place() -> None:
    script = Path(__file__).with_name("pick-and-place.jnc").read_text(encoding="utf-8")
    assert len(script.splitlines()) < 30
    carried, placed = printed(script.replace('"franka_panda/panda.urdf"', quoted(PANDA)))
    assert carried == pytest.approx([0.4, 0.22, -0.3], abs=1e-3)
    assert placed == pytest.approx([0.4, 0.02, -0.3, 0, 0], abs=1e-3)
