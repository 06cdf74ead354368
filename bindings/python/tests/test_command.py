"""The package beside the command: its hashes, and the command that it installs."""

import subprocess
import sys
import sysconfig
from collections.abc import Callable
from importlib import metadata, resources
from pathlib import Path

import pytest

import jounce

INSTALLED = Path(sysconfig.get_path("scripts"), "jounce")


@pytest.mark.parametrize("seed", [0, 1, 2**53])
@pytest.mark.parametrize("example", jounce.examples())
def test_every_example_has_the_commands_hash(example: str, seed: int, command: Callable[..., str]) -> None:
    scene = jounce.Scene.load(example, seed=seed)
    scene.step(scene.rate)
    assert scene.hash() == command("run", example, "--seed", seed, "--for", "1s", "--hash").split()[-1]


@pytest.mark.parametrize(
    "source",
    [
        "(param push 1N) (scene :for 0.105s) (bind (body (ball 1)) (force [push 0 0]))",
        "(param push 1N) (bind (body (ball 1)) (during 0.2s (force [push 0 0])) (halt))",
        "(param push 1N) (var n 0) (after 0.3s (set! n (random)))",
        "(param push 1N) (body (ball 1)) (halt)",
        "(param push 1N) (scene :for 0.1s) (body (ball 1)) (after 50ms (scene :for 0.2s))",
    ],
)
def test_a_run_ends_where_the_commands_does(source: str, command: Callable[..., str]) -> None:
    Path("a.jnc").write_text(source)
    scene = jounce.Scene.load("a.jnc", params={"push": "0.5kN"}, rate=90)
    scene.simulate(viewer=False)
    assert scene.hash() == command("a.jnc", "--set", "push=0.5kN", "--rate", 90, "--hash").split()[-1]


def test_the_installed_command_is_the_real_one(command: Callable[..., str]) -> None:
    arguments = ["run", "rocket", "--for", "1s", "--hash"]
    assert subprocess.check_output([INSTALLED, *arguments], text=True) == command(*arguments)
    version = subprocess.check_output([sys.executable, "-m", "jounce", "--version"], text=True)
    assert version == command("--version") == f"jounce {jounce.__version__}\n"


@pytest.mark.parametrize(("arguments", "code"), [(["eval", "(nope)"], 1), (["run", "--nope"], 2)])
def test_the_installed_command_has_the_exit_codes(arguments: list[str], code: int) -> None:
    done = subprocess.run([INSTALLED, *arguments], capture_output=True, text=True)
    assert done.returncode == code
    assert "nope" in done.stderr and "Traceback" not in done.stderr


def test_it_is_one_typed_wheel_for_every_python() -> None:
    assert "-abi3-" in (metadata.distribution("jounce").read_text("WHEEL") or "")
    assert resources.files("jounce").joinpath("py.typed").is_file()


def test_scenes_need_no_gymnasium() -> None:
    program = "import sys; sys.modules['gymnasium'] = None; from jounce import *; Scene('(ground)').step()"
    subprocess.run([sys.executable, "-c", program], check=True)
