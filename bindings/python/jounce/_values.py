"""The values of scripts that Python has no type for."""

from typing import NamedTuple


class Marked(str):
    """A string that keeps its meaning when it goes back to a script. It equals the plain string."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class Keyword(Marked):
    """A keyword, without its colon: `Keyword("trot")` is `:trot`."""

    __slots__ = ()


class Symbol(Marked):
    """A symbol, as in a quoted form."""

    __slots__ = ()


class String(Marked):
    """A string, where a plain one means something else: as a map's key, or as a parameter's value."""

    __slots__ = ()


class Opaque(Marked):
    """How something that is not data prints, such as a function or a shape. A script cannot take it back."""

    __slots__ = ()


class Rotation(NamedTuple):
    """A unit quaternion, in SciPy's order."""

    x: float
    y: float
    z: float
    w: float
