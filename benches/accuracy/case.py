"""A row of the table."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    test: str
    """The name of Jounce's test, which has the scene, the exact value and the tolerance."""
    label: str
    model: Callable[[], float] | None
    """Measures in MuJoCo what the test does. `None` where MuJoCo has no such case."""
    unit: str = ""
    """Where the exact value is 0, the error is absolute, and in this unit."""
