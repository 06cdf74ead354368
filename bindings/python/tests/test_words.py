"""Python's functions as words."""

import gc
import itertools
import weakref

import pytest

import jounce
from jounce import Scene


def test_a_word_is_called_once_for_each_call() -> None:
    calls = []
    scene = Scene(
        "(doseq [i (range 100)] (bind (body (ball 0.1) :at [i 0 0]) (each-step (note i 1 2 3 4 5 6))))",
        words={"note": lambda *arguments: calls.append(arguments)},
    )
    scene.step()
    calls.clear()
    scene.step(2)
    assert calls == [(i, 1, 2, 3, 4, 5, 6) for i in range(100)] * 2


def test_a_word_can_be_added_and_replaced() -> None:
    scene = Scene()
    scene.register("next-id", itertools.count(1).__next__)
    scene.eval("(defn pair [] [(next-id) (next-id)])")
    assert scene.call("pair") == [1, 2]
    scene.register("next-id", lambda: 0)
    assert scene.call("pair") == [0, 0]
    with pytest.raises(jounce.Error):
        scene.register("two words", print)
    with pytest.raises(TypeError):
        scene.register("three", 3)


def test_an_exception_is_an_error_at_the_call() -> None:
    scene = Scene("(after 0.1s\n  (inverse 0))", words={"inverse": lambda x: 1 / x})
    with pytest.raises(jounce.Error, match="ZeroDivisionError") as caught:
        scene.step(60)
    assert caught.value.place == jounce.Place("scene", 2, 3, "(inverse 0)")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert scene.eval("(try (inverse 0) (catch e :caught))") == "caught"


@pytest.mark.parametrize("exception", [KeyboardInterrupt, SystemExit])
def test_no_script_can_swallow_an_interrupt(exception: type[BaseException]) -> None:
    calls = []

    def interrupt() -> None:
        calls.append(1)
        raise exception

    scene = Scene(words={"interrupt": interrupt})
    with pytest.raises(exception):
        scene.eval("(while true (try (interrupt) (catch e nil)))")
    assert calls == [1]
    assert scene.eval("(+ 1 1)") == 2


def test_a_word_may_use_another_scene_but_not_its_own() -> None:
    other = Scene(words={"inner": lambda: 2})
    scene = Scene(words={"outer": lambda: other.eval("(inner)"), "own": lambda: scene.step()})
    assert scene.eval("(+ (outer) (outer))") == 4
    with pytest.raises(jounce.Error, match="cannot use the scene that is calling it"):
        scene.eval("(own)")


def test_a_cycle_through_a_word_is_collected() -> None:
    class Game:
        def __init__(self) -> None:
            self.scene = Scene("(each-step (score))", words={"score": self.score})

        def score(self) -> int:
            return 1

    game = weakref.ref(Game())
    gc.collect()
    assert game() is None
