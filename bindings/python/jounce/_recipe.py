"""All that it takes to compile a scene, as plain data that can go to another process."""

import numbers
import operator
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from . import _native
from ._errors import Error, plain_error
from ._files import Disk
from ._host import Host

StrPath = str | os.PathLike[str]

MAX_SEED = 2**53
DEFAULT_DURATION = 60.0
"""The seconds that a run may last if its script does not say, as on the command line."""


class Limits(TypedDict, total=False):
    """Bounds on scripts, as the command's `--max-…` flags set them. Sizes are in bytes."""

    instructions: int
    memory: int
    call_depth: int
    nesting: int
    file_size: int
    tasks: int
    bodies: int


class Script(NamedTuple):
    name: str
    text: str


@dataclass(frozen=True)
class Recipe:
    name: str
    text: str
    params: dict[str, object]
    seed: int | None
    rate: int | None
    limits: dict[str, int]
    further_sources: tuple[Script, ...] = ()
    is_standalone: bool = False

    @staticmethod
    def of(
        script: Script,
        params: Mapping[str, object] | None,
        seed: int | None,
        rate: int | None,
        limits: Limits | None,
    ) -> "Recipe":
        if seed is not None and not 0 <= operator.index(seed) <= MAX_SEED:
            raise plain_error(f"the seed cannot be {seed}", f"use a whole number from 0 to {MAX_SEED}")
        if rate is not None and not 0 <= operator.index(rate) < 2**32:
            raise plain_error(f"the rate cannot be {rate}", "give the number of steps in a second")
        return Recipe(*script, dict(params or {}), seed, rate, _checked(limits))

    def compile(self, host: Host) -> _native.Compiled:
        return _native.Compiled(host, list(host.words), self)


def disk_for(limits: Limits | None) -> Disk:
    return Disk(_checked(limits).get("file_size", _native.default_file_size()))


def _checked(limits: Limits | None) -> dict[str, int]:
    """A large limit is often written as a float, such as `1e6`."""
    checked = {}
    for name, value in (limits or {}).items():
        if not (isinstance(value, numbers.Real) and 0 <= float(value) < 2**64 and float(value).is_integer()):
            raise ValueError(f"the limit `{name}` cannot be {value!r}: give a whole number, 0 or more")
        checked[name] = int(float(value))
    return checked


def seconds(duration: float | None) -> float | None:
    if isinstance(duration, str):
        raise TypeError(f"a duration is a number of seconds, not the text {duration!r}")
    return None if duration is None else float(duration)


def from_text(source: str, name: str = "scene") -> Script:
    if not isinstance(source, str):
        raise TypeError(
            f"a script's source is a str, not {type(source).__name__}: for a file, use `Scene.load`"
        )
    if source in dict(_native.examples()) or re.fullmatch(r"[^\n(;]+\.jnc", source):
        hint = "load a file or an example with `Scene.load`, or as the first argument of `Env` or `sweep`"
        raise plain_error(f"`{source}` is the name of a script, and not its text", hint)
    # Python keeps the byte-order mark of a file that it has read as UTF-8.
    return Script(name, _native.decode(name, source.encode()))


def from_file(file_or_example: StrPath, disk: Disk) -> Script:
    """A file, or failing that the built-in example of that name, as on the command line.

    For a URDF or MJCF file, it is a script that shows the model.
    """
    path = os.fspath(file_or_example)
    if path in dict(_native.examples()) and not os.path.isfile(path):
        return Script(*_native.example(path))
    try:
        data = disk.read_file(path)
    except OSError as error:
        raise _unreadable(path, error) from error
    if len(data) > disk.size_limit:
        message = f"`{path}` passes the limit of {disk.size_limit:,} bytes"
        raise plain_error(message, "raise it with `limits={'file_size': …}`")
    name = f"{path} (generated)"
    if (text := _native.script_for_model(disk, name, os.path.basename(path))) is not None:
        return Script(name, text)
    return Script(path, _native.decode(path, data))


def from_either(file_or_example: StrPath | None, source: str | None, disk: Disk) -> Script:
    if source is None and file_or_example is not None:
        return from_file(file_or_example, disk)
    if source is not None and file_or_example is None:
        return from_text(source)
    raise TypeError("give either a file or an example's name, or a script's text as `source=`")


def _unreadable(path: str, error: OSError) -> Error:
    if path.lstrip().startswith(("(", ";")):
        return plain_error("this is a script's text, and not the name of a file", "pass it as `source`")
    if os.path.isdir(path):
        return plain_error(f"cannot read `{path}`: it is a folder", "name a `.jnc` file in it")
    if not isinstance(error, FileNotFoundError):
        return plain_error(f"cannot read `{path}`: {error.strerror}", "check the path and its permissions")
    return plain_error(f"cannot read `{path}`: there is no such file", _hint_for_missing(path))


def _hint_for_missing(path: str) -> str | None:
    if os.path.isfile(f"{path}.jnc"):
        return f"did you mean `{path}.jnc`?"
    try:
        _native.example(path)
    except Error as error:
        return error.hint
    return f"did you mean the built-in example `{path.removesuffix('.jnc')}`?"
