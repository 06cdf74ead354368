"""Jounce is a Lisp for saying how things move. This package runs its scenes from Python.

`Scene` is one scene, `Env` and `VectorEnv` make Gymnasium environments of one, and `sweep` maps one over its
parameters.
"""

import importlib
from typing import TYPE_CHECKING

from . import _native
from ._errors import Error, Place, Problem, ScriptWarning
from ._host import Event
from ._recipe import Limits
from ._values import Keyword, Opaque, Rotation, String, Symbol

if TYPE_CHECKING:
    from ._env import Env as Env
    from ._run import Run
    from ._scene import Program, Scene
    from ._sweep import sweep
    from ._table import Table
    from ._vector_env import VectorEnv as VectorEnv
else:
    # The command should not wait for NumPy to load, and Gymnasium may not be installed.
    _LAZY = {
        "Env": "._env",
        "Program": "._scene",
        "Run": "._run",
        "Scene": "._scene",
        "Table": "._table",
        "VectorEnv": "._vector_env",
        "sweep": "._sweep",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'jounce' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(_LAZY[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})


__version__: str = _native.VERSION

# `Env` and `VectorEnv` are left out, so that `import *` does not need Gymnasium.
__all__ = [
    "Error",
    "Event",
    "Keyword",
    "Limits",
    "Opaque",
    "Place",
    "Problem",
    "Program",
    "Rotation",
    "Run",
    "Scene",
    "ScriptWarning",
    "String",
    "Symbol",
    "Table",
    "examples",
    "sweep",
]


def examples() -> dict[str, str]:
    """The name of each built-in example, with a line on what it shows."""
    return dict(_native.examples())
