"""A scene, and the scripts that run in it."""

import copy
import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import plain_problem, warn
from ._files import Disk
from ._host import Event, Host, Word, checked_word
from ._recipe import DEFAULT_DURATION, Limits, Recipe, StrPath, disk_for, from_file, from_text, seconds
from ._run import Run
from ._table import table_of

_TIME_TOLERANCE = 1e-6
"""In steps, so that a time which is a whole number of them is not rounded up."""


@dataclass(frozen=True)
class Program:
    """Names a program that `Scene.run` has started. It holds in copies and pickles of the scene too."""

    _bits: int


class Scene:
    """A physical world, and the scripts that drive it.

    Scripts run without the GIL. Threads may share a scene, and take turns at it. `copy.deepcopy` and `pickle`
    give a scene that goes on to the same bits.
    """

    _runtime: _native.Runtime
    _host: Host
    _records: tuple[tuple[str, str], ...] = ()

    def __init__(
        self,
        source: str = "",
        *,
        name: str = "scene",
        params: Mapping[str, object] | None = None,
        seed: int | None = None,
        rate: int | None = None,
        words: Mapping[str, Word] | None = None,
        limits: Limits | None = None,
    ) -> None:
        """Compiles a script's text, and starts its top-level forms.

        Args:
            name: What errors call the script. The files that it reads are relative to this.
            params: Values for its `param`s: in SI units, or as text for `--set`, such as `"40N"`.
            seed: The seed of `random` and `noise`, whatever the script says.
            rate: Steps in a second, whatever the script says.
            words: Functions that scripts can call, by name.
        """
        self._start(Recipe.of(from_text(source, name), params, seed, rate, limits), disk_for(limits), words)

    @classmethod
    def load(
        cls,
        file_or_example: StrPath,
        *,
        params: Mapping[str, object] | None = None,
        seed: int | None = None,
        rate: int | None = None,
        words: Mapping[str, Word] | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """Loads a file, or else the built-in example of that name, as `jounce run` does."""
        scene, disk = cls.__new__(cls), disk_for(limits)
        scene._start(Recipe.of(from_file(file_or_example, disk), params, seed, rate, limits), disk, words)
        return scene

    @classmethod
    def _of(cls, runtime: _native.Runtime, host: Host) -> Self:
        scene = cls.__new__(cls)
        scene._runtime, scene._host = runtime, host
        return scene

    def _start(self, recipe: Recipe, disk: Disk, words: Mapping[str, Word] | None) -> None:
        self._host = Host(disk, words)
        self._runtime = recipe.compile(self._host).start(self._host)

    def step(self, n: int = 1) -> list[Event]:
        """Takes `n` steps, and gives the events that scripts have sent since it last gave any.

        It stops early after a step in which a script halts or fails, and takes none if one has halted since
        the last, as in starting. An error ends its own program and no other, so the scene can go on. Ctrl-C
        waits up to half a second for the current step, and then ends the program that is holding it up.
        """
        if n < 0:
            raise ValueError(f"a scene cannot take {n} steps")
        host = self._host
        host.has_halted = host.is_halt_pending
        try:
            self._runtime.step(host, 0 if host.has_halted else n)
        finally:
            host.is_halt_pending = False
        events, host.events = host.events, []
        return events

    def simulate(self, duration: float | None = None, *, viewer: bool = True) -> Run:
        """Steps for `duration` seconds, and records the scene now and after each step.

        With no duration it ends as `jounce run` does: at the script's `(scene :for …)`, or else when all is
        still. Without `viewer` it keeps no page, which is faster. An error is raised, with no run.
        """
        if (duration := seconds(duration)) is not None and not 0 <= duration < math.inf:
            raise ValueError(f"a scene cannot run for {duration} s")
        host, recorder = self._host, self._runtime.record(viewer)
        host.has_halted = host.is_halt_pending
        try:
            if duration is None:
                self._record_to_end(recorder)
            elif not host.has_halted:
                self._runtime.step(host, self._steps_in(duration), recorder)
        finally:
            host.is_halt_pending = False
        events, host.events = host.events, []
        return Run(table_of(recorder.columns()), events, recorder.html())

    def _record_to_end(self, recorder: _native.Recorder) -> None:
        """A script may change its length on the way, so that is read again whenever the steps end."""
        default_end = self.time + DEFAULT_DURATION
        while not (self.has_halted or (length := self.length) is None and self.is_idle):
            if steps := self._steps_in((default_end if length is None else length) - self.time):
                self._runtime.step(self._host, steps, recorder, until_end=True)
                continue
            if length is None:
                message = f"the run was stopped after {DEFAULT_DURATION:g} s"
                warn(plain_problem(message, "give `simulate` a duration", is_warning=True))
            return

    def _steps_in(self, duration: float) -> int:
        return min(max(math.ceil(duration * self.rate - _TIME_TOLERANCE), 0), sys.maxsize)

    def eval(self, source: str) -> Any:
        """Runs forms now, and gives the last one's value. What they define is global.

        Reading changes no later hash. Forms that wait or last are refused: give those to `run`.
        """
        return self._runtime.eval(self._host, source)

    def call(self, function: str, /, *arguments: object) -> Any:
        """Calls a script's function or a word, as `eval` would, but compiles nothing after the first time."""
        return self._runtime.call(self._host, function, arguments)

    def run(
        self, source: str, *, target: str | None = None, params: Mapping[str, object] | None = None
    ) -> Program:
        """Starts forms as a program, which goes on as the scene is stepped.

        Args:
            target: The name of the body that it acts on.
            params: Values that the forms can use by name.
        """
        return Program(self._runtime.run(self._host, source, target, dict(params or {})))

    def is_running(self, program: Program) -> bool:
        """Whether a program has yet to end."""
        return self._runtime.is_running(program._bits)

    def stop(self, program: Program) -> None:
        """Ends a program, if it is still running, and runs its `defer`s."""
        self._runtime.stop(self._host, program._bits)

    def register(self, name: str, function: Word) -> None:
        """Makes a function a word for later calls of `eval` and `run`, or replaces a word's function.

        For the script that the scene is made from, pass `words=` instead.
        """
        function = checked_word(name, function)
        if name not in self._host.words:
            self._runtime.register(name)
        self._host.words[name] = function

    def set_input(self, name: str, value: object) -> None:
        """Sets an input to a number, a `bool` or `(x, y)`, from the next step until it is set again."""
        self._runtime.set_input(name, value)

    def emit(self, kind: str, data: Mapping[str, object] | None = None) -> None:
        """Sends scripts an event, which they get at the start of the next step."""
        if data is not None and not isinstance(data, Mapping):
            raise TypeError(f"an event's data is a mapping, not {type(data).__name__}")
        self._runtime.emit(kind, data)

    def set_param(self, name: str, value: object) -> None:
        """Changes a `param`. What has already been worked out from it stays as it is."""
        self._runtime.set_param(name, value)

    def add_record(self, name: str, form: str) -> None:
        """Adds a column to the tables that `simulate` gives, as `--record` does."""
        self._runtime.add_record(self._host, name, form)
        self._records += ((name, form),)

    def stop_journal(self) -> None:
        """Stops keeping the inputs, events and words' results that come in, whose memory grows with them.

        Only a pickle needs them: of a scene with soft bodies, or for another release of Jounce.
        """
        self._runtime.stop_journal()

    def hash(self) -> str:
        """The hash of the scene's state, as `jounce run --hash` prints it."""
        return f"{self._runtime.state_hash():016x}"

    @property
    def time(self) -> float:
        """The scene time in seconds."""
        return self._runtime.time()

    @property
    def rate(self) -> int:
        """Steps in a second."""
        return self._runtime.rate()

    @property
    def length(self) -> float | None:
        """The seconds of the script's `(scene :for …)`."""
        return self._runtime.length()

    @property
    def params(self) -> dict[str, Any]:
        """The value of each `param`, in SI units."""
        return dict(self._runtime.params())

    @property
    def is_idle(self) -> bool:
        """Whether every program has ended and nothing moves."""
        return self._runtime.is_idle()

    @property
    def has_halted(self) -> bool:
        """Whether a script has called `halt` in the latest `step` or `simulate`, or since."""
        return self._host.has_halted

    @property
    def names(self) -> list[str]:
        """The rigid bodies in the order made, which is the order of the rows of `positions` and its kin."""
        return self._runtime.names()

    @property
    def positions(self) -> NDArray[np.float64]:
        """A new array with a row `x y z` for each body, in metres."""
        return np.frombuffer(self._runtime.positions()).reshape(-1, 3)

    @property
    def rotations(self) -> NDArray[np.float64]:
        """A new array with a unit quaternion `x y z w` for each body."""
        return np.frombuffer(self._runtime.rotations()).reshape(-1, 4)

    @property
    def velocities(self) -> NDArray[np.float64]:
        """A new array with the velocity of each body's centre of mass, in metres a second."""
        return np.frombuffer(self._runtime.velocities()).reshape(-1, 3)

    @property
    def angular_velocities(self) -> NDArray[np.float64]:
        """A new array with each body's angular velocity in the world's frame, in radians a second."""
        return np.frombuffer(self._runtime.angular_velocities()).reshape(-1, 3)

    def __repr__(self) -> str:
        try:
            return f"<jounce.Scene at {self.time:g} s, bodies: {len(self.names)}>"
        except RuntimeError:
            # A debugger may ask from inside a word.
            return "<jounce.Scene in a step>"

    def __copy__(self) -> Self:
        """An independent scene that shares the functions of this one's words."""
        host = copy.copy(self._host)
        host.words, host.events = dict(host.words), list(host.events)
        scene = type(self).__new__(type(self))
        vars(scene).update(vars(self), _runtime=self._runtime.copy(), _host=host)
        return scene

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        scene = memo[id(self)] = type(self).__new__(type(self))
        scene._runtime = self._runtime.copy()
        vars(scene).update(copy.deepcopy(self._attributes(), memo))
        return scene

    def __getstate__(self) -> tuple[bytes, list[str], dict[str, Any]]:
        return self._runtime.save(), list(self._host.words), self._attributes()

    def __setstate__(self, state: tuple[bytes, list[str], dict[str, Any]]) -> None:
        saved, words, attributes = state
        vars(self).update(attributes)
        # A word may refer to this scene, and so its host may not be whole yet. Restoring calls no word.
        self._runtime = _native.Runtime.restore(Host(disk_for(None), None), words, saved, self._records)

    def _attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_runtime"}
