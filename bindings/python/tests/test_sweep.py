"""Sweeps, whose rows are the command's wherever their runs are made."""

import csv
import multiprocessing
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import jounce

SHOT = """
(use "link/../gravity.jnc")
(param aim 20deg :range [0deg 80deg])
(param level 1)
(var pace 0m/s)
(body "Ball" (ball 10cm))
(after 0.05s
  (set! pace (+ (random) (:pace (read-data (str "level" level ".json")))))
  (set-body "Ball" :velocity (* pace [(cos aim) (sin aim) 0])))
"""
VARY = {"aim": "10deg:90deg:3", "level": [1, 2, 3], "seed": range(2)}
MEASURE = {"x": '(x (position "Ball"))', "at": '(position "Ball")', "fast": "(> pace 5)"}


@pytest.fixture
def commands_rows(command: Callable[..., str]) -> list[list[str]]:
    """The script reads files as it loads, through a link, and late by a name that varies. One is missing."""
    Path("lib/inner").mkdir(parents=True)
    Path("link").symlink_to("lib/inner")
    Path("lib/gravity.jnc").write_text("(scene :gravity [0 -3 0])")
    Path("shot.jnc").write_text(SHOT)
    Path("level1.json").write_text('{"pace": 3}')
    Path("level2.json").write_text('{"pace": 6}')
    flags = ["--vary=aim=10deg:90deg:3", "--vary=level=1,2,3", "--vary=seed=0,1", "--for=0.2s"]
    flags += [f"--measure={name}={form}" for name, form in MEASURE.items()]
    return list(csv.reader(command("sweep", "shot.jnc", *flags).splitlines()))


def assert_same_rows(expected: list[list[str]], **options: object) -> None:
    with pytest.warns(jounce.ScriptWarning, match="10 of 18 runs failed"):
        table = jounce.sweep("shot.jnc", **{"vary": VARY, "measure": MEASURE, "duration": 0.2} | options)
    assert list(table) == expected[0]
    for name, *cells in zip(*expected, strict=True):
        if table[name].dtype == np.float64:
            np.testing.assert_array_equal(table[name], [float(cell or "nan") for cell in cells])
        else:
            assert list(table[name]) == [{"": None, "true": True, "false": False}.get(it, it) for it in cells]


def test_on_this_process(commands_rows: list[list[str]]) -> None:
    assert_same_rows(commands_rows)
    with ThreadPoolExecutor(2) as threads:
        assert_same_rows(commands_rows, executor=threads)


def test_on_workers_that_lack_the_files(commands_rows: list[list[str]], tmp_path: Path) -> None:
    class Elsewhere(ProcessPoolExecutor):
        """The files are out of reach while any task runs."""

        def submit(self, *task):
            shutil.move(tmp_path, hidden := f"{tmp_path}-hidden")
            try:
                (future := super().submit(*task)).exception()
                return future
            finally:
                shutil.move(hidden, tmp_path)

    with Elsewhere(1, multiprocessing.get_context("spawn"), os.chdir, ("/",)) as processes:
        assert_same_rows(commands_rows, executor=processes)


def test_on_dask_with_a_worker_killed(commands_rows: list[list[str]], tmp_path: Path) -> None:
    driver, mark = os.getpid(), tmp_path / "killed"

    def die_once(level: float) -> None:
        if level == 2 and os.getpid() != driver:
            try:
                mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), 9)

    measure = MEASURE | {"x": f"(do (die-once level) {MEASURE['x']})"}
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    # Without a dashboard the scheduler still serves HTTP, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local) as cluster,
        Client(cluster) as client,
    ):
        assert_same_rows(
            commands_rows, measure=measure, words={"die-once": die_once}, executor=client.get_executor()
        )
    assert mark.exists()


def test_many_runs_keep_their_order_and_pandas_takes_them() -> None:
    source = "(param a 1m) (param b :x)"
    vary = {"a": np.arange(150.0), "b": [jounce.Keyword("p"), ":q"]}
    frame = pd.DataFrame(jounce.sweep(source=source, vary=vary, measure=["(* a a)"]))
    assert list(frame) == ["a", "b", "(* a a)", "error"] and frame.error.isna().all()
    assert list(frame.b) == [":p", ":q"] * 150
    np.testing.assert_array_equal(frame["(* a a)"], np.arange(150).repeat(2) ** 2)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"vary": {"thrst": [1]}}, "did you mean `thrust`"),
        ({"vary": {"thrust": "1s:2s:3"}}, "is a force"),
        ({"vary": {"thrust": []}}, "at least one"),
        ({"vary": {"seed": [0.5]}}, "whole number"),
        ({"params": {"thrust": 30}}, "given twice"),
        ({"measure": "(hieght)"}, "`height`"),
        ({"measure": {"error": "1"}}, "two columns"),
        ({"duration": -1}, "cannot last"),
    ],
)
def test_mistakes_are_found_before_any_run(changes: dict, complaint: str) -> None:
    with pytest.raises(jounce.Error, match=complaint):
        jounce.sweep("rocket", **{"vary": {"thrust": [30]}, "measure": "1"} | changes)


@pytest.mark.parametrize("values", [30, np.array(30), {"30N", "40N"}])
def test_values_must_come_in_an_order(values: object) -> None:
    with pytest.raises(TypeError, match="`thrust` are a list"):
        jounce.sweep("rocket", vary={"thrust": values}, measure="1")
