"""Bodies that stand on others."""

from functools import partial

from case import Case
from mjcf import box, free, ground
from models.friction import on_ground
from simulation import Simulation


def near_tipping() -> float:
    return on_ground(free(box((0.1, 0.4, 0.2)), at=(0, 0.2, 0)), slope=13.9, friction=1).wait(5).tilt()


def top_of_stack(side: float, masses: list[float], seconds: float) -> float:
    """The height of the last cube's centre."""
    cubes = [
        free(box((side, side, side), mass), at=(0, side * (i + 0.5), 0)) for i, mass in enumerate(masses)
    ]
    return float(Simulation(ground(), *cubes, friction=0.5).wait(seconds).position()[1])


def bearing(load: float) -> float:
    return top_of_stack(0.1, [1, load], 3) - 0.05


CASES = [
    Case("a block stands on 13.9°, just short of tipping", "nearly tipping: tilt", near_tipping, unit="rad"),
    Case("a 10 cm box bears one 100 times as heavy", "100 kg on 1 kg: height", partial(bearing, 100)),
    Case("a 10 cm box bears one 1000 times as heavy", "1,000 kg on 1 kg: height", partial(bearing, 1000)),
    Case(
        "a tower of twenty 5 cm blocks stands for 5 s",
        "twenty blocks: height at 5 s",
        partial(top_of_stack, 0.05, [1] * 20, 5),
    ),
]
