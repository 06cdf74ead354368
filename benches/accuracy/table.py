"""Prints the error of each textbook case in Jounce beside MuJoCo's, as Markdown."""

import argparse
import math
from dataclasses import dataclass, field

import mujoco

import scripts
from case import Case
from models import forces, friction, impacts, mechanisms, pendulums, spin, springs, stacks
from simulation import UnstableError

TOPICS = {
    "forces": forces.CASES,
    "pendulums": pendulums.CASES,
    "springs": springs.CASES,
    "spin": spin.CASES,
    "mechanisms": mechanisms.CASES,
    "impacts": impacts.CASES,
    "friction": friction.CASES,
    "stacks": stacks.CASES,
}

# The tests give their exact values to seven digits, so a smaller error means nothing.
LEAST = 1e-6


@dataclass
class Tally:
    """For each case so far, whether it is within its tolerance."""

    jounce: list[bool] = field(default_factory=list)
    mujoco: list[bool] = field(default_factory=list)
    jounce_where_shared: list[bool] = field(default_factory=list)


def size(error: float, exact: float, unit: str) -> str:
    if not math.isfinite(error):
        return "unstable"
    error, scale, unit = (error / abs(exact), 100, "%") if exact else (error, 1000, f"m{unit}")
    figure = float(f"{max(error, LEAST) * scale:.2g}")
    return f"{'< ' if error < LEAST else ''}{figure:,g} {unit}"


def cell(actual: float, check: scripts.Check, unit: str) -> tuple[str, bool]:
    error = abs(actual - check.exact)
    text, is_within = size(error, check.exact, unit), error <= check.tolerance
    return (text if is_within else f"**{text}**"), is_within


def row(case: Case, check: scripts.Check, tally: Tally) -> str:
    ours, is_within = cell(check.actual, check, case.unit)
    tally.jounce.append(is_within)
    theirs = "–"
    if case.model:
        tally.jounce_where_shared.append(is_within)
        try:
            actual = case.model()
        except UnstableError:
            actual = math.nan
        theirs, is_within = cell(actual, check, case.unit)
        tally.mujoco.append(is_within)
    return f"| {case.label} | {size(check.tolerance, check.exact, case.unit)} | {ours} | {theirs} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jounce", help="the path of the binary")
    parser.add_argument("--topic", choices=TOPICS, action="append", help="only this topic (repeatable)")
    options = parser.parse_args()
    if odd := {path.stem for path in scripts.FOLDER.glob("*.jnc")} ^ TOPICS.keys():
        raise SystemExit(f"each file of tests needs a module of models, and the reverse: {sorted(odd)}")

    tally = Tally()
    print(f"| case | allowed | Jounce | MuJoCo {mujoco.__version__} |\n|---|--:|--:|--:|")
    for topic in options.topic or TOPICS:
        checks = scripts.checks(options.jounce, topic)
        if odd := {case.test for case in TOPICS[topic]} ^ checks.keys():
            raise SystemExit(f"each test needs a case in models/{topic}.py, and the reverse: {sorted(odd)}")
        print(f"| *{topic.capitalize()}* | | | |")
        for case in TOPICS[topic]:
            print(row(case, checks[case.test], tally), flush=True)
    print(
        f"\nErrors in bold are over what is allowed. Jounce meets {sum(tally.jounce)} of the "
        f"{len(tally.jounce)} cases. Of the {len(tally.mujoco)} that MuJoCo has, Jounce meets "
        f"{sum(tally.jounce_where_shared)} and MuJoCo {sum(tally.mujoco)}."
    )


if __name__ == "__main__":
    main()
