"""`copy` and `pickle` give a scene that goes on to the same bits."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import jounce
from jounce import Scene


def pickled(value: object) -> object:
    return pickle.loads(pickle.dumps(value))


class Game:
    """Its word has a state, and refers to its scene."""

    def __init__(self) -> None:
        self.count = 0
        self.scene = Scene(
            "(var total 0) (every 0.1s (set! total (+ total (tick))))", words={"tick": self.tick}
        )

    def tick(self) -> int:
        self.count += 1
        return self.count


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
@pytest.mark.parametrize("example", ["rocket", "triggers", "rope-cloth"])
def test_a_copy_goes_on_exactly(example: str, duplicate) -> None:
    scene = Scene.load(example, seed=5)
    program = scene.run("(wait 0.15s) (emit :drawn {:n (random)}) (on :poke (emit :ouch)) (wait 9s)")
    scene.step(12)
    twin, twins_program = duplicate(scene), duplicate(program)
    events = scene.step(12)
    assert twin.time < scene.time and "drawn" in [event.kind for event in events]
    assert (twin.step(12), twin.hash()) == (events, scene.hash())
    twin.stop(twins_program)
    assert scene.is_running(program) and not twin.is_running(program)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_words_are_copied_with_their_state(duplicate) -> None:
    game = Game()
    game.scene.step(30)
    count = game.count
    for twin in duplicate(game).scene, duplicate(game.scene):
        twin.step(90)
        assert game.count == count
        last = count + 7
        assert twin.eval("total") in (last * (last + 1) / 2, (last + 1) * (last + 2) / 2)


def test_events_on_their_way_are_kept() -> None:
    scene = Scene("(emit :hello) (on :poke (emit :ouch))")
    scene.emit("poke")
    assert [event.kind for event in pickled(scene).step()] == ["hello", "ouch"]


def test_a_pickle_opens_in_another_process_without_the_script() -> None:
    Path("a.jnc").write_text("(var n 0) (every 0.1s (set! n (floor* (+ n (* 9 (random))))))")
    scene = Scene.load("a.jnc", words={"floor*": int})
    scene.step(50)
    Path("a.jnc").unlink()
    program = "import pickle, sys; s = pickle.load(sys.stdin.buffer); s.step(50); print(s.hash())"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(scene))
    scene.step(50)
    assert printed.decode().strip() == scene.hash()


def test_errors_and_runs_pickle() -> None:
    with pytest.raises(jounce.Error) as caught:
        Scene("(nope)")
    assert pickled(caught.value).problems == caught.value.problems
    run = Scene('(record "d" 2m)').simulate(0.1)
    assert pickled(run).table.units == run.table.units


@pytest.mark.parametrize("example", ["rocket", "rope-cloth"])
def test_a_pickle_keeps_added_records(example):
    scene = Scene.load(example)
    columns = list(scene.simulate(0, viewer=False).table)
    scene.add_record("k", "1")
    scene.step()
    table = pickle.loads(pickle.dumps(scene)).simulate(1 / scene.rate, viewer=False).table
    assert table["k"][-1] == 1
    assert set(table) - set(columns) == {"k"}
