import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command() -> Callable[..., str]:
    """Runs the command that `JOUNCE` names, or else the one on the path, and gives what it prints."""
    program = os.environ.get("JOUNCE") or shutil.which("jounce")
    assert program, "there is no `jounce` command to compare with"

    def run(*arguments: object) -> str:
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=True)
        return done.stdout

    return run
