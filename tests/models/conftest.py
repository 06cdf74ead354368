"""The option `--whole-corpus`, and the figures that are printed after the tests."""

import mujoco
import pytest

FIGURES = pytest.StashKey[list[str]]()

# Otherwise MuJoCo leaves a log in the working folder.
mujoco.set_mju_user_warning(print)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--whole-corpus", action="store_true", help="run all of pybullet's random objects")


@pytest.fixture
def figures(pytestconfig: pytest.Config) -> list[str]:
    """Lines to print at the end."""
    return pytestconfig.stash.setdefault(FIGURES, [])


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    for line in config.stash.get(FIGURES, []):
        terminalreporter.write_line(line)
