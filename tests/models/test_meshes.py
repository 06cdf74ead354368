"""Meshes as exporters write them, against trimesh. What is drawn is measured in exported glTF."""

from pathlib import Path

import collada
import numpy as np
import pytest
import trimesh

from harness import ROBOT_DATA, jounce, printed, quoted

# From Debian's assimp-testmodels.
ASSIMP = Path("/usr/share/assimp/models")

# Each of these is one closed surface.
SOLIDS = [
    ASSIMP / "Collada/sphere.dae",
    ASSIMP / "Collada/cube_UTF16LE.dae",
    ASSIMP / "glTF2/BoxTextured-glTF/BoxTextured.gltf",
    ASSIMP / "glTF2/BoxTextured-glTF-Binary/BoxTextured.glb",
    ASSIMP / "glTF2/BoxTextured-glTF-Embedded/BoxTextured.gltf",
    ASSIMP / "OBJ/box.obj",
]
SCENES = [
    ASSIMP / "Collada/COLLADA.dae",
    ASSIMP / "Collada/duck.dae",
    ASSIMP / "Collada/cube_tristrips.dae",
    ASSIMP / "Collada/kwxport_test_vcolors.dae",
    ASSIMP / "Collada/regr01.dae",
    ASSIMP / "Collada/teapot_instancenodes.DAE",
    ASSIMP / "glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb",
    ASSIMP / "glTF2/ClearCoat-glTF/ClearCoatTest.gltf",
    ASSIMP / "glTF2/textureTransform/TextureTransformTest.gltf",
    ASSIMP / "OBJ/spider.obj",
    ASSIMP / "OBJ/WusonOBJ.obj",
]
ROBOT_MESHES = sorted(ROBOT_DATA.glob("**/*.[dD][aA][eE]"))


def reference(path: Path) -> trimesh.Trimesh:
    """In metres, and in the file's own axes."""
    scene = trimesh.load_scene(path, process=False)
    parts = []
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh):
            parts.append(trimesh.Trimesh(part.vertices, part.faces).apply_transform(transform))
    whole = trimesh.util.concatenate(parts)
    assert isinstance(whole, trimesh.Trimesh)
    if path.suffix.lower() == ".dae":
        asset = collada.Collada(str(path), ignore=[collada.DaeError]).assetInfo
        whole.apply_scale(asset.unitmeter or 1)
    return whole


def assert_drawn_alike(path: Path, theirs: trimesh.Trimesh, folder: Path) -> None:
    exported = folder / "drawn.glb"
    source = f"(body (mesh {quoted(path)} :up :y :collide false) :type :fixed)"
    run = jounce(source, "--for", "0s", "--gltf", str(exported))
    assert run.returncode == 0, run.stderr
    ours = reference(exported)
    assert len(ours.faces) == len(theirs.faces), path
    np.testing.assert_allclose(ours.bounds, theirs.bounds, atol=1e-5 * theirs.scale, err_msg=str(path))


@pytest.mark.parametrize("path", SOLIDS + SCENES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_triangles_and_bounds(path: Path, tmp_path: Path) -> None:
    assert_drawn_alike(path, reference(path), tmp_path)


def test_robots_collada(pytestconfig: pytest.Config, tmp_path: Path, figures: list[str]) -> None:
    small = [path for path in ROBOT_MESHES if path.stat().st_size < 300_000]
    paths = ROBOT_MESHES if pytestconfig.getoption("--whole-corpus") else small[::12]
    # pycollada reads nothing of a file whose material has a broken reference, so that is no reference.
    references = {path: mesh for path in paths if len((mesh := reference(path)).faces) > 0}
    assert len(references) >= 8
    for path, theirs in references.items():
        assert_drawn_alike(path, theirs, tmp_path)
    figures.append(f"{len(references)} Collada files of robots agree with trimesh")


@pytest.mark.parametrize("path", SOLIDS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_volumes(path: Path) -> None:
    theirs = reference(path)
    assert theirs.is_watertight
    options = ["", ":scale [-1 1 1]", ":collide false", ":convex true"]
    bodies = [f"(body (mesh {quoted(path)} {option}) :density 1000)" for option in options]
    masses = printed("\n".join(f"(println (mass {body}))" for body in bodies), "--for", "0s")
    *enclosed, hull = (mass / 1000 for [mass] in masses)
    assert enclosed == pytest.approx([abs(theirs.volume)] * 3, rel=1e-4)
    assert enclosed[0] * 0.995 <= hull <= np.prod(theirs.extents) * 1.0001
