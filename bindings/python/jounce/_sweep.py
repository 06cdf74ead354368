"""A run for each combination of values, made wherever an executor puts it."""

import contextlib
import math
import queue
import uuid
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from . import _native
from ._errors import Error, Problem, harmless, plain_problem
from ._files import Copies, Disk, NotCopied, Request
from ._host import QuietHost, Word
from ._recipe import Limits, Recipe, StrPath, disk_for, from_either, seconds
from ._table import Cell, Table, table_of

_MAX_TASKS = 256
"""Each task compiles the script again, and is sent the files, so a large sweep has several runs in each."""

_WAKE_PERIOD = 0.1
"""On Windows, Ctrl-C does not end a wait that has no timeout."""

_abandoned: set[str] = set()
"""Sweeps of this process that have ended early, for as long as any of their tasks still runs."""


@dataclass(frozen=True)
class Study:
    """What every task of a sweep is sent."""

    recipe: Recipe
    words: dict[str, Word]
    vary: list[tuple[str, str | list[object]]]
    measures: list[tuple[str, str]]
    duration: float | None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def plan(self, host: QuietHost, compiled: _native.Compiled) -> _native.Sweep:
        return _native.Sweep(host, compiled, self.vary, self.measures, self.duration)


@dataclass
class Outcome:
    """The rows of a task's first so many runs. If any is left, `request` is what it needs."""

    rows: list[list[Cell]] = field(default_factory=list)
    warnings: dict[object, Problem] = field(default_factory=dict)
    request: Request | None = None


class Abandoned(BaseException):
    """Nobody waits for this task's rows any more."""


class TaskHost(QuietHost):
    def __init__(self, files: Disk | Copies, study: Study) -> None:
        super().__init__(files, study.words)
        self.study = study

    def poll(self) -> None:
        if self.study.id in _abandoned:
            raise Abandoned


def sweep(
    file_or_example: StrPath | None = None,
    *,
    vary: Mapping[str, str | Iterable[object]],
    measure: str | Sequence[str] | Mapping[str, str],
    source: str | None = None,
    duration: float | None = None,
    params: Mapping[str, object] | None = None,
    seed: int | None = None,
    rate: int | None = None,
    words: Mapping[str, Word] | None = None,
    limits: Limits | None = None,
    executor: Executor | None = None,
) -> Table:
    """Runs a scene for each combination of values, and gives the rows that `jounce sweep` would.

    There is a column for each of `vary` and `measure`, and then `error`, which says why a run failed. Workers
    need this package, but none of the script's files: those are read here and sent to them.

    Args:
        file_or_example: The script, unless its text is given as `source`.
        vary: The values of each `param`, or of `seed`. They are as in `params`, or all in one string such as
            `"10N:40N:7"`, which `--vary` would take. The last changes fastest.
        measure: Expressions that are read when each run ends, with or without names for their columns.
        duration: Seconds that each run lasts, whatever the script says.
        params, seed, rate, words, limits: As for `Scene`. A run may be started more than once, so a word
            should have no effects.
        executor: Where to make the runs: by default, on a thread for each core.
    """
    disk = disk_for(limits)
    recipe = Recipe.of(from_either(file_or_example, source, disk), params, seed, rate, limits)
    forms = [measure] if isinstance(measure, str) else measure
    study = Study(
        replace(recipe, is_standalone=True),
        dict(words or {}),
        [(name, _values(name, values)) for name, values in vary.items()],
        list(forms.items()) if isinstance(forms, Mapping) else [(form.strip(), form) for form in forms],
        seconds(duration),
    )
    copies = Copies(disk)
    host = QuietHost(copies, words)
    compiled = study.recipe.compile(host)
    plan = study.plan(host, compiled)
    if executor is None:
        with ThreadPoolExecutor(_native.cores(), "jounce") as threads:
            rows = _gather(threads, study, plan.run_count(), disk, host)
    else:
        # Most files are read at the start, and each that is known now saves every task a round trip.
        with contextlib.suppress(Error):
            compiled.start(host)
        rows = _gather(executor, study, plan.run_count(), copies, host)

    errors = [row[-1] for row in rows]
    if failures := [error for error in errors if error is not None]:
        message = f"{len(failures)} of {len(rows)} runs failed, the first with: {harmless(str(failures[0]))}"
        host.warn([plain_problem(message, "the column `error` has each one's cause", is_warning=True)])
    columns = zip(plan.columns(), zip(*rows, strict=True), strict=True)
    table = table_of((name, "", cells) for name, cells in columns)
    table["error"] = np.array(errors, np.object_)
    return table


def _values(name: str, values: str | Iterable[object]) -> str | list[object]:
    # A set of strings has another order in each process, and so would the rows.
    if isinstance(values, set | frozenset) or not np.iterable(values):
        raise TypeError(f"the values of `{name}` are a list, or text such as '1:5:3', not {values!r}")
    return values if isinstance(values, str) else list(values)


def _gather(
    executor: Executor, study: Study, count: int, files: Disk | Copies, host: QuietHost
) -> list[list[Cell]]:
    """Shares out the runs, and sends a task again with each file that it turns out to need."""
    rows: dict[int, list[Cell]] = {}
    pending: dict[Future[Outcome], tuple[range, Disk | Copies]] = {}
    finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()

    def submit(runs: range, known: Disk | Copies) -> None:
        future = executor.submit(
            make_runs, study, runs, known.copy(None) if isinstance(known, Copies) else known
        )
        pending[future] = runs, known
        future.add_done_callback(finished.put)

    try:
        size = math.ceil(count / _MAX_TASKS)
        for start in range(0, count, size):
            submit(range(start, min(start + size, count)), files)
        while pending:
            try:
                future = finished.get(timeout=_WAKE_PERIOD)
            except queue.Empty:
                continue
            (runs, known), outcome = pending.pop(future), future.result()
            rows.update(zip(runs, outcome.rows, strict=False))
            host.warn(outcome.warnings.values())
            if outcome.request and isinstance(known, Copies):
                known = known.copy(known.disk)
                known.fetch(outcome.request)
                submit(runs[len(outcome.rows) :], known)
    finally:
        _abandon(study, pending)
    return [rows[index] for index in range(count)]


def _abandon(study: Study, futures: Iterable[Future[Outcome]]) -> None:
    """Cancels the tasks that have not begun, and stops those that are running in this process."""
    running = {future for future in futures if not future.cancel()}

    def forget(future: Future[Outcome]) -> None:
        running.discard(future)
        if not running:
            _abandoned.discard(study.id)

    if running:
        _abandoned.add(study.id)
    for future in list(running):
        future.add_done_callback(forget)


def make_runs(study: Study, runs: range, files: Disk | Copies) -> Outcome:
    """One task, on a worker."""
    outcome, host = Outcome(), TaskHost(files, study)
    try:
        plan = study.plan(host, study.recipe.compile(host))
        for index in runs:
            host.poll()
            row, warnings = plan.run(host, index)
            outcome.rows.append(row)
            for warning in warnings:
                outcome.warnings.setdefault(warning.place or warning.message, warning)
    except NotCopied as missing:
        outcome.request = missing.request
    except Abandoned:
        pass
    return outcome
