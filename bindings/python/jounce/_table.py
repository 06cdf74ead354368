"""Columns of data, as pandas takes them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cell = float | bool | str | None


class Table(dict[str, NDArray[Any]]):
    """A dictionary of columns of one length, which `pandas.DataFrame(table)` takes as it is.

    A column of numbers is of `float64` in SI units, with NaN where it has no value. One of booleans alone
    is of `bool`. Any other holds objects, with `None` where it has no value.
    """

    units: dict[str, str]
    """The SI unit of each column that is known to have one, such as `m/s`."""


def table_of(columns: Iterable[tuple[str, str, Sequence[Cell]]]) -> Table:
    table = Table()
    table.units = {}
    for name, unit, cells in columns:
        table[name] = _array(cells)
        if unit:
            table.units[name] = unit
    return table


def _array(cells: Sequence[Cell]) -> NDArray[Any]:
    types = set(map(type, cells))
    if types <= {float, type(None)}:
        return np.array(cells, np.float64)
    return np.array(cells, np.bool_ if types == {bool} else np.object_)
