"""The Gymnasium environments."""

import copy
import multiprocessing
import pickle
import runpy
import sys
import threading
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import jounce

PUCK = {
    "source": """(body "Puck" (ball 10cm) :mass 2kg :gravity-scale 0 :at [0 (random) 0])
                 (bind "Puck" (each-step (force [(input "push") 0 0])))""",
    "actions": {"push": (-4, 4)},
    "observation": ['(position "Puck")', '(speed "Puck")'],
    "reward": '(x (velocity "Puck"))',
    "terminated": '(> (speed "Puck") 0.15)',
    "rate": 20,
    "duration": 0.2,
}


def puck(**changes: Any) -> jounce.Env:
    return jounce.Env(**PUCK | changes)


@pytest.mark.filterwarnings("ignore:.*(infinity|normalized space)")
@pytest.mark.parametrize("actions", [{"push": (-1, 1)}, [{"push": -1}, {}, {"push": 1}]])
def test_gymnasiums_check_passes(actions: object) -> None:
    spec = gymnasium.envs.registration.EnvSpec("Puck-v0", "jounce:Env", kwargs=PUCK | {"actions": actions})
    check_env(gymnasium.make(spec).unwrapped)


def test_an_action_is_clipped_and_lasts_for_its_frames() -> None:
    env = puck(frame_skip=2)
    first, info = env.reset(seed=1)
    observation, reward, terminated, truncated, _ = env.step([100])
    acceleration, time = 4 / 2, 2 / 20
    np.testing.assert_allclose(
        observation, [acceleration * time**2 / 2, first[1], 0, acceleration * time], 1e-5
    )
    assert (reward, terminated, truncated) == (pytest.approx(acceleration * time), True, False)
    assert jounce.Scene(PUCK["source"], seed=info["seed"]).positions[0, 1] == first[1]
    assert env.scene().time == pytest.approx(time + 1 / 20)


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({}, (4, False, True)),
        ({"frame_skip": 3}, (2, False, True)),
        ({"duration": None, "setup": "(scene :for 0.1s)"}, (2, False, True)),
        ({"setup": "(after 0.17s (halt))"}, (3, True, False)),
        ({"setup": "(after 10ms (halt))"}, (1, True, False)),
    ],
)
def test_time_truncates_and_a_halt_terminates(changes: dict, ending: tuple) -> None:
    env, steps, flags = puck(**changes), 0, (False, False)
    env.reset()
    while not any(flags):
        steps, flags = steps + 1, env.step([0])[2:4]
    assert (steps, *flags) == ending


def test_noise_in_an_observation_is_new_each_time() -> None:
    env = puck(observation="(random)")
    env.reset(seed=0)
    assert len({env.step([0])[0][0] for _ in range(4)}) == 4


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_equals_gymnasiums_own(mode: AutoresetMode, threads: int) -> None:
    ours = jounce.VectorEnv(num_envs=5, threads=threads, autoreset_mode=mode, **PUCK)
    theirs = SyncVectorEnv([puck] * 5, autoreset_mode=mode)
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    endings = np.zeros(2)
    for actions in np.random.default_rng(0).uniform(-4, 4, (20, 5, 1)):
        result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        endings += result[2].sum(), result[3].sum()
        if mode is AutoresetMode.DISABLED and (mask := result[2] | result[3]).any():
            resets = [envs.reset(options={"reset_mask": mask}) for envs in (ours, theirs)]
            assert data_equivalence(*resets, exact=True)
    assert endings.all()


def test_a_batch_is_stepped_on_several_threads_at_once() -> None:
    meeting = threading.Barrier(3, timeout=60)
    envs = jounce.VectorEnv(
        num_envs=3, threads=3, words={"meet": meeting.wait}, **PUCK | {"reward": "(meet)"}
    )
    envs.reset()
    assert sorted(envs.step(np.zeros((3, 1)))[1]) == [0, 1, 2]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_goes_on_exactly(duplicate) -> None:
    envs, actions = jounce.VectorEnv(num_envs=2, **PUCK), np.array([[1.0], [4.0]])
    duplicate(envs).reset()
    envs.reset(seed=0)
    envs.step(actions)
    twin = duplicate(envs)
    for _ in range(8):
        assert data_equivalence(envs.step(actions), twin.step(actions), exact=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_go_on_with_a_batch() -> None:
    envs = jounce.VectorEnv(num_envs=2, threads=2, **PUCK)
    envs.reset()
    child = multiprocessing.get_context("fork").Process(target=envs.step, args=([[0], [0]],), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("changes", "error", "complaint"),
    [
        ({"reward": "(sped)"}, jounce.Error, "<reward>"),
        ({"reward": '"much"'}, jounce.Error, "the reward is"),
        ({"observation": "nil"}, jounce.Error, "the observation holds"),
        ({"observation": []}, jounce.Error, "empty"),
        ({"observation": "(if (> (time) 60ms) [1 2] 1)"}, jounce.Error, "length was 1"),
        ({"setup": '(after 60ms (throw "boom"))'}, jounce.Error, "boom"),
        ({"actions": {"push": (1, -1)}}, ValueError, "range"),
        ({"actions": [{"push": 1}]}, ValueError, "shape"),
        ({"actions": [{"push": (1, 2)}]}, ValueError, "one finite number"),
        ({"reward": lambda: 1}, TypeError, "`reward` is"),
        ({"terminated": False}, TypeError, "`terminated` is"),
        ({"observation": [1]}, TypeError, "`observation` is"),
        ({"duration": "2s"}, TypeError, "number of seconds"),
        ({"frame_skip": 0}, ValueError, "frame_skip"),
        ({"frameskip": 2}, TypeError, "frameskip"),
    ],
)
def test_mistakes_are_named(changes: dict, error: type[Exception], complaint: str) -> None:
    with pytest.raises(error, match=complaint):
        env = puck(**changes)
        env.reset()
        env.step([0])


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"reward": "(sped)"}, "<reward>:1:2"),
        ({"reward": "(+ 1 2))"}, "<reward>:1:8"),
        ({"terminated": "1 (or true"}, "<terminated>:1:3"),
        ({"reward": '(speed "Pick")'}, "<reward>:1:8"),
        ({"observation": '(speed "Pick")'}, "<observation>:1:8"),
        ({"observation": ["1", '(speed "Pick")']}, "<observation>:2:8"),
        ({"reward": "(wait 1s)"}, "<reward>:1:1"),
    ],
)
def test_an_errors_place_is_in_the_expression_as_written(changes: dict, place: str) -> None:
    with pytest.raises(jounce.Error) as caught:
        env = puck(**changes)
        env.reset()
        env.step([0])
    text = str(caught.value)
    assert str(caught.value.place) == place and text.startswith(f"{place}: ")
    assert "jounce-env" not in text and "<step>" not in text


def test_a_words_exception_is_the_cause() -> None:
    with pytest.raises(jounce.Error) as caught:
        puck(observation="(inverse 0)", words={"inverse": lambda x: 1 / x})
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_copy_has_the_parameters_that_were_given() -> None:
    at = np.ones(3)
    env = puck(setup="(param at [0 0 0])", observation="at", params={"at": at})
    at *= 2
    assert copy.deepcopy(env).reset()[0].tolist() == [1, 1, 1]


def test_a_batch_takes_numpys_seeds_and_no_render_mode() -> None:
    envs = jounce.VectorEnv(num_envs=2, render_mode=None, **PUCK)
    for seed in np.int64(3), np.array([3, 4]):
        assert data_equivalence(envs.reset(seed=seed), envs.reset(seed=3), exact=True)


def test_a_step_needs_a_reset_at_first_and_after_an_error() -> None:
    env = puck(setup='(whenever (> (input "push") 0) (throw "boom"))')
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0])
    env.reset()
    with pytest.raises(ValueError, match="not finite"):
        env.step([np.nan])
    with pytest.raises(jounce.Error, match="boom"):
        env.step([1])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_is_flat_in_training() -> None:
    def resident_after(steps: int) -> int:
        for actions in np.random.default_rng(0).uniform(-4, 4, (steps, 8, 1)):
            envs.step(actions)
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096

    setup = "(each-step (println (range 500)) (emit :noise {:text (str (range 500))}) (half 1))"
    envs = jounce.VectorEnv(num_envs=8, threads=1, setup=setup, words={"half": lambda x: x / 2}, **PUCK)
    envs.reset(seed=0)
    before = resident_after(50)
    # Keeping the episodes, or only what they print and send, would take over 6 MB.
    assert resident_after(250) - before < 2_000_000


def test_random_search_learns_to_balance_the_cart_pole() -> None:
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples/random_search.py"))
    policies = np.array([np.zeros(4), *[example["search"]()] * 4])
    idle, *trained = example["seconds_upright"](example["cart_poles"](5), policies, seed=12345)
    assert idle < 1 and trained == [example["SECONDS"]] * 4
