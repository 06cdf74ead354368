"""Models from files, and the hopper."""

import pickle
import runpy
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import jounce

URDF = """<robot name="flap">
  <link name="base"/>
  <link name="flap">
    <inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="package://kit/meshes/corner.stl"/></geometry></collision>
  </link>
  <joint name="swing" type="revolute">
    <parent link="base"/><child link="flap"/><axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" effort="50" velocity="10"/>
  </joint>
</robot>"""
SCRIPT = """(param push 1Nm)
            (model "Flap" "kit/urdf/flap.urdf")
            (torque "Flap/swing" push)"""


@pytest.fixture(autouse=True)
def kit(in_empty_folder: None) -> None:
    """A ROS package whose mesh is a binary STL."""
    corners = np.vstack([np.zeros(3), np.eye(3)])
    faces = corners[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]]
    stl = bytes(80) + struct.pack("<I", 4) + b"".join(struct.pack("<12x9f2x", *face.flat) for face in faces)
    for name, data in {"kit/urdf/flap.urdf": URDF.encode(), "kit/meshes/corner.stl": stl}.items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_bytes(data)


def test_a_model_finds_its_meshes_and_survives_a_pickle() -> None:
    scene = jounce.Scene(SCRIPT)
    scene.step(scene.rate // 2)
    twin = pickle.loads(pickle.dumps(scene))
    for each in scene, twin:
        each.step(each.rate // 2)
    assert scene.eval('(angle "Flap/swing")') == pytest.approx(0.5, abs=1e-3)
    assert twin.hash() == scene.hash()


def test_a_models_file_loads_with_a_param_for_each_joint() -> None:
    scene = jounce.Scene.load("kit/urdf/flap.urdf", params={"swing": "1rad"})
    scene.step(scene.rate)
    assert scene.eval('(angle "flap/swing")') == pytest.approx(1, abs=1e-3)


def test_a_missing_mesh_is_an_error_at_its_line() -> None:
    Path("kit/meshes/corner.stl").unlink()
    with pytest.raises(jounce.Error, match="corner.stl") as caught:
        jounce.Scene(SCRIPT).step()
    place = caught.value.place
    assert place is not None and (place.file, place.line) == ("kit/urdf/flap.urdf", 5)


def test_a_sweep_sends_a_models_files_to_its_workers() -> None:
    with ThreadPoolExecutor() as executor:
        measure = {"angle": '(angle "Flap/swing")'}
        table = jounce.sweep(
            source=SCRIPT, vary={"push": [1, 2]}, measure=measure, duration=1, executor=executor
        )
    np.testing.assert_allclose(table["angle"], [0.5, 1], atol=1e-3)


@pytest.fixture
def example() -> dict[str, Any]:
    return runpy.run_path(str(Path(__file__).parent.parent / "examples/hopper.py"))


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_the_hopper_passes_gymnasiums_check(example: dict[str, Any]) -> None:
    kwargs = example["TASK"] | {"file_or_example": example["SCRIPT"]}
    check_env(
        gymnasium.make(gymnasium.envs.registration.EnvSpec("Hop-v0", "jounce:Env", kwargs=kwargs)).unwrapped
    )


def test_the_hopper_is_observed_and_rewarded_as_in_gymnasium(example: dict[str, Any]) -> None:
    env = example["hopper"]()
    first, _ = env.reset(seed=0)
    np.testing.assert_allclose(first[:5], [1.25, 0, 0, 0, 0], atol=0.006)
    for _ in range(8):
        before = env.scene().eval('(travel "Hopper/rootx")')
        observation, reward, terminated, _, _ = env.step([-0.2, -0.2, 0.2])
    # MuJoCo's angles after these 64 ms, which end before the foot lands.
    np.testing.assert_allclose(observation[2:5] - first[2:5], [-0.0685, -0.0655, 0.0767], atol=0.002)
    pace = (env.scene().eval('(travel "Hopper/rootx")') - before) / 0.008
    assert (observation.shape, reward, terminated) == ((11,), pytest.approx(pace + 1 - 0.001 * 0.12), False)
    while not terminated:
        observation, _, terminated, _, _ = env.step([-0.2, -0.2, 0.2])
    assert observation[0] <= 0.7 or abs(observation[1]) >= 0.2
