"""MuJoCo's XML, in the terms of Jounce's scripts: y is up, sizes are full lengths, and a body weighs 1 kg."""

from collections.abc import Iterable

Vector = tuple[float, float, float]
Attribute = str | float | Iterable[float]

ZERO: Vector = (0, 0, 0)
X: Vector = (1, 0, 0)
Y: Vector = (0, 1, 0)
Z: Vector = (0, 0, 1)


def element(tag: str, *children: str, **attributes: Attribute) -> str:
    def text(value: Attribute) -> str:
        return str(value) if isinstance(value, str | int | float) else " ".join(map(str, value))

    written = "".join(f' {name}="{text(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{''.join(children)}</{tag}>"


def body(*parts: str, at: Vector = ZERO, **attributes: Attribute) -> str:
    """A body whose place is given from its parent's."""
    return element("body", *parts, pos=at, **attributes)


def free(*parts: str, at: Vector = ZERO, **attributes: Attribute) -> str:
    return body(element("freejoint"), *parts, at=at, **attributes)


def joint(kind: str, at: Vector = ZERO, **attributes: Attribute) -> str:
    """A joint to the parent, at a place in the body. As in Jounce, its axis is z by default."""
    return element("joint", type=kind, pos=at, **attributes)


def inertial(moments: Vector, mass: float = 1) -> str:
    return element("inertial", pos=ZERO, mass=mass, diaginertia=moments)


def ground() -> str:
    return element("geom", type="plane", size=(0, 0, 1), zaxis=Y)


def ball(radius: float, mass: float = 1, **attributes: Attribute) -> str:
    return element("geom", type="sphere", size=radius, mass=mass, **attributes)


def box(size: Vector, mass: float = 1) -> str:
    return element("geom", type="box", size=[side / 2 for side in size], mass=mass)


def cylinder(radius: float, height: float, axis: Vector, mass: float = 1) -> str:
    return element("geom", type="cylinder", size=(radius, height / 2), zaxis=axis, mass=mass)


def capsule(radius: float, height: float, axis: Vector, mass: float = 1) -> str:
    return element("geom", type="capsule", size=(radius, height / 2 - radius), zaxis=axis, mass=mass)
