"""Loading and stepping scenes, and what passes in and out."""

import codecs
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jounce
from jounce import Keyword, Scene, String

FALL = '(body "Ball" (ball 10cm) :at [1 10 0] :angular-velocity [0 2 0])'


def test_a_ball_falls_and_turns() -> None:
    scene = Scene(FALL)
    scene.step(120)
    assert (scene.time, scene.names) == (1.0, ["Ball"])
    np.testing.assert_allclose(scene.positions, [[1, 10 - 9.81 / 2, 0]], atol=1e-4)
    np.testing.assert_allclose(scene.velocities, [[0, -9.81, 0]], atol=1e-4)
    np.testing.assert_allclose(scene.rotations, [[0, math.sin(1), 0, math.cos(1)]], atol=1e-4)
    np.testing.assert_allclose(scene.angular_velocities, [[0, 2, 0]], atol=1e-4)
    assert Scene().positions.shape == (0, 3)


def test_a_program_acts_until_it_is_stopped() -> None:
    scene = Scene('(body "Puck" (ball 10cm) :mass 2kg :gravity-scale 0)')
    program = scene.run("(force [push 0 0])", target="Puck", params={"push": 8})
    scene.step(60)
    assert scene.is_running(program)
    scene.stop(program)
    scene.step(60)
    assert not scene.is_running(program)
    assert scene.call("speed", "Puck") == pytest.approx(8 / 2 * 0.5)


def test_inputs_and_events_pass_both_ways(capsys: pytest.CaptureFixture[str]) -> None:
    scene = Scene('(on :knock [e] (println "who?") (emit :open {:for (:who e) :by (input "key")}))')
    scene.step(60)
    scene.set_input("key", np.array([1, 2]))
    scene.emit("knock", {"who": "Ada"})
    assert scene.step(10) == [jounce.Event("open", {"type": "open", "for": "Ada", "by": [1, 2]}, 0.5)]
    assert scene.step() == []
    assert capsys.readouterr().out == "who?\n"


def test_a_halt_ends_the_steps() -> None:
    scene = Scene("(after 0.5s (halt))")
    scene.step(1000)
    assert scene.has_halted
    assert scene.time == pytest.approx(0.5, abs=1 / 120)
    halted_at = scene.time
    scene.step()
    assert scene.time > halted_at and not scene.has_halted


@pytest.mark.parametrize("advance", [Scene.step, Scene.simulate])
def test_a_halt_outside_a_step_ends_the_next_steps(advance) -> None:
    scene = Scene("(halt)")
    advance(scene, 1)
    assert (scene.time, scene.has_halted) == (0, True)
    advance(scene, 1)
    assert scene.time > 0 and not scene.has_halted


@pytest.mark.parametrize("name", ["rocket", "my scenes/door.jnc"])
def test_a_name_is_not_taken_for_a_scripts_text(name: str) -> None:
    with pytest.raises(jounce.Error, match="Scene.load"):
        Scene(name)
    Scene("; see door.jnc")


def test_limits_and_durations_are_plain_numbers() -> None:
    with pytest.raises(jounce.Error, match="1,000 instructions"):
        Scene("(while true)", limits={"instructions": 1e3})
    for value in "1MB", -1, 0.5, math.nan:
        with pytest.raises(ValueError, match="`file_size` cannot be"):
            Scene.load("rocket", limits={"file_size": value})
    with pytest.raises(TypeError, match="number of seconds"):
        Scene().simulate("2s")


@pytest.mark.parametrize(
    "text", ["nil", '[1 true "é" :a \'b]', '{:a {"b c" [1.5]} [1 2] #{3}}', "(rot [0 0 1] 30deg)"]
)
def test_values_come_back_as_they_went(text: str) -> None:
    scene = Scene(f"(defn same? [x] (= x {text}))")
    assert scene.call("same?", scene.eval(text)) is True


def test_pythons_own_values_convert() -> None:
    given = [np.float32(0.5), np.bool_(True), np.arange(4).reshape(2, 2), range(2), {"b", "a"}, {"k": ()}]
    assert Scene().call("pr-str", given) == '[0.5 true [[0 1] [2 3]] [0 1] #{"a" "b"} {:k []}]'


def test_what_cannot_cross_is_refused() -> None:
    scene, loop = Scene(), list[object]()
    loop.append(loop)
    for value, error in [(object(), TypeError), (b"a", TypeError), (1j, TypeError), (loop, ValueError)]:
        with pytest.raises(error):
            scene.call("pr-str", value)
    with pytest.raises(ValueError, match="equal in Python"):
        scene.eval('{:a 1 "a" 2}')
    with pytest.raises(jounce.Error, match="not data"):
        scene.call("pr-str", scene.eval("(ball 1)"))


def test_parameters_are_values_or_text_with_units() -> None:
    source = '(param aim 1deg) (param at [0m 0m 0m]) (param gait :walk) (param label "")'
    scene = Scene(
        source, params={"aim": "90deg", "at": (1, 2, 3), "gait": Keyword("trot"), "label": String("4N")}
    )
    assert scene.params == {"aim": math.pi / 2, "at": [1, 2, 3], "gait": "trot", "label": "4N"}
    scene.set_param("at", "[1cm 0 0]")
    assert scene.eval("at") == [0.01, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"params": {"thrst": 1}}, "did you mean `thrust`"),
        ({"params": {"thrust": "3s"}}, "is a force, but `3s` is a time"),
        ({"params": {"thrust": "[1"}}, "cannot be"),
        ({"params": {"thrust": True}}, "thrust"),
        ({"seed": -1}, "from 0 to"),
        ({"rate": 0}, "from 1 to"),
        ({"limits": {"instructions": 1}}, "limit"),
    ],
)
def test_bad_settings_are_refused(arguments: dict, complaint: str) -> None:
    with pytest.raises(jounce.Error, match=complaint):
        Scene.load("rocket", **arguments)


@pytest.mark.parametrize(
    ("name", "hint"),
    [("rockit", "example `rocket`"), ("(ground)", "source"), (".", "folder"), ("a", "a.jnc")],
)
def test_a_wrong_name_has_a_hint(name: str, hint: str) -> None:
    Path("a.jnc").touch()
    with pytest.raises(jounce.Error, match=hint):
        Scene.load(name)


def test_an_error_has_its_place_and_hint() -> None:
    with pytest.raises(jounce.Error) as caught:
        Scene('(ground)\n  (bdy "A")', name="mine.jnc")
    assert caught.value.place == jounce.Place("mine.jnc", 2, 4, "bdy")
    assert "`body`" in caught.value.hint
    assert str(caught.value).startswith("mine.jnc:2:4: error:")


def test_an_error_ends_only_its_own_program() -> None:
    scene = Scene('(after 0.1s (emit :early)) (after 0.5s (throw "a\\u001bb")) (after 1s (emit :late))')
    with pytest.raises(jounce.Error, match="a␛b") as caught:
        scene.step(240)
    assert caught.value.problems[0].time == 0.5
    assert [event.kind for event in scene.step(120)] == ["early", "late"]


def test_a_warning_points_at_the_caller() -> None:
    with pytest.warns(jounce.ScriptWarning) as caught:
        Scene("(defn f [d] (+ d 1s)) (f 2m)")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_in_any_usual_way(encoding: str) -> None:
    text = '(var s "é\n") \n(var r (random))'
    Path("a.jnc").write_text(text, encoding, newline="\r\n")
    assert Scene.load(Path("a.jnc")).hash() == Scene("\ufeff" + text).hash() == Scene(text).hash()
    Path("a.jnc").write_bytes(codecs.encode(text, "latin-1"))
    with pytest.raises(jounce.Error, match="a.jnc:1:9.*UTF-8"):
        Scene.load("a.jnc")


def test_files_are_found_beside_the_script_after_a_change_of_folder() -> None:
    Path("level").mkdir()
    Path("level/a.json").write_text("[4]")
    Path("level/a.jnc").write_text('(after 0.1s (emit :read {:data (read-data "a.json")}))')
    scene = Scene.load("level/a.jnc")
    os.chdir("level")
    assert scene.step(20)[0].data["data"] == [4]


def test_pandas_takes_the_records() -> None:
    scene = Scene(FALL + '(record "h" (height "Ball")) (record "low" (< (height "Ball") 8))')
    scene.add_record("word", '(when (> (time) 0.5s) "late")')
    table = scene.simulate(1).table
    frame = pd.DataFrame(table)
    assert list(frame) == ["t", "h", "low", "word"] and table.units == {"t": "s", "h": "m"}
    np.testing.assert_allclose(frame.t, np.arange(121) / 120)
    np.testing.assert_allclose(frame.h, 10 - 9.81 / 2 * frame.t**2, atol=1e-4)
    assert frame.low.dtype == bool and frame.low.equals(frame.h < 8)
    assert table["word"][[0, -1]].tolist() == [None, "late"]


def test_a_notebook_gets_the_viewer_in_a_frame_that_no_text_can_leave() -> None:
    scene = Scene('(body "</iframe>\\"<b>" (ball 1))')
    shown = scene.simulate(0.1)._repr_html_()
    assert shown.startswith("<iframe") and shown.count("<") == 2 and "&lt;canvas" in shown
    assert scene.simulate(0.1, viewer=False)._repr_html_() is None


def test_threads_take_turns_at_one_scene() -> None:
    scene, alone = Scene(FALL + "(each-step (tick))", words={"tick": list}), Scene(FALL)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: (scene.step(3), scene.positions), range(40)))
    alone.step(120)
    assert scene.time == 1 and (scene.positions == alone.positions).all()


def test_an_event_is_given_once_if_another_thread_steps_as_it_arrives(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    scene, given, make = Scene(), [], jounce.Event._make

    def make_slowly(fields: tuple) -> jounce.Event:
        given.extend(thread.submit(scene.step, 0).result())
        return make(fields)

    monkeypatch.setattr(jounce.Event, "_make", make_slowly)
    with ThreadPoolExecutor(1) as thread:
        scene.eval("(emit :a) (emit :b)")
    assert [event.kind for event in given + scene.step(0)] == ["a", "b"]


def test_an_event_that_python_cannot_hold_loses_nothing_else():
    scene = Scene('(after 10ms (emit :set {:s #{{:a 1}}}) (emit :keys {:a 1 "a" 2}) (emit :plain {:n 3}))')
    with_set, with_keys, plain = scene.step(5)
    assert with_set.data["s"] == {"{:a 1}"}
    assert '"a" 2' in with_keys.data
    assert plain.data["n"] == 3


def test_a_halt_adds_no_empty_row():
    table = Scene('(record "k" 1) (after 0.02s (halt))').simulate(viewer=False).table
    assert list(table["k"]) == [1, 1, 1]


def test_a_length_that_is_set_during_the_run_ends_it():
    scene = Scene("(body (ball 1)) (after 0.05s (scene :for 0.1s)) (after 0.5s (halt))")
    scene.simulate(viewer=False)
    assert scene.time == pytest.approx(0.1)
