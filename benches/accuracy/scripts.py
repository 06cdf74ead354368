"""Jounce's figures, from running its own test files."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "tests/scripts/physics/textbook"

# Put before a file, this takes the place of its checks. `jounce test` shows only what a failed test printed.
PROBE = """(defn expect-near [actual exact tolerance]
  (println "figures" actual exact tolerance)
  (expect false))
"""
RESULT = re.compile(r"^(?:ok  |FAIL) -: (.*)\n(?: +figures (\S+) (\S+) (\S+)$)?", re.MULTILINE)


@dataclass(frozen=True)
class Check:
    actual: float
    exact: float
    tolerance: float


def checks(jounce: str, topic: str) -> dict[str, Check]:
    """The one `expect-near` of each test in a topic's file, by the test's name."""
    text = PROBE + (FOLDER / f"{topic}.jnc").read_text(encoding="utf-8")
    run = subprocess.run([jounce, "test", "-"], input=text, capture_output=True, encoding="utf-8")
    results = RESULT.findall(run.stdout)
    unfinished = [name for name, actual, _, _ in results if not actual]
    if unfinished or not results:
        raise SystemExit(
            f"{run.stderr}\n{topic}.jnc gave no figure for: {', '.join(unfinished) or 'any test'}"
        )
    return {name: Check(*map(float, figures)) for name, *figures in results}
