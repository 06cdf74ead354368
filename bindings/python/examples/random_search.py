"""Learns to balance the cart-pole by random search over linear policies."""

import numpy as np
from numpy.typing import NDArray

import jounce

CANDIDATES = 16
SECONDS = 5
ACTIONS_PER_SECOND = 30

# The example's own controller gives way to the input "push", and each episode starts with a random knock.
SETUP = """
(stop controller)
(bind "Cart" (each-step (force [(* 10N (input "push")) 0 0])))
(impulse "Pole" [(* 0.01Ns (- (* 2 (random)) 1)) 0 0] :at [0 0.5 0])
"""


def cart_poles(count: int) -> jounce.VectorEnv:
    return jounce.VectorEnv(
        "cart-pole",
        num_envs=count,
        setup=SETUP,
        actions={"push": (-1, 1)},
        observation=['(travel "Cart")', '(x (velocity "Cart"))', '(angle "Pole")', '(angular-speed "Pole")'],
        reward="1",
        terminated='(or (> (tilt "Pole") 12deg) (> (abs (travel "Cart")) 2.4m))',
        rate=ACTIONS_PER_SECOND * 2,
        frame_skip=2,
        duration=SECONDS,
    )


def seconds_upright(envs: jounce.VectorEnv, policies: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """How long each policy, a row of four gains, lasts in one episode."""
    observations, _ = envs.reset(seed=seed)
    steps, is_going = np.zeros(len(policies)), np.ones(len(policies), np.bool_)
    while is_going.any():
        actions = (policies * observations).sum(axis=1, keepdims=True)
        observations, rewards, terminations, truncations, _ = envs.step(actions)
        steps += rewards * is_going
        is_going &= ~(terminations | truncations)
    return steps / ACTIONS_PER_SECOND


def search(seed: int = 0, generations: int = 20) -> NDArray[np.float64]:
    """Tries random changes to the best policy so far, until one lasts the whole episode from many starts."""
    envs, generator, best = cart_poles(CANDIDATES), np.random.default_rng(seed), np.zeros(4)
    for generation in range(generations):
        policies = best + generator.normal(size=(CANDIDATES, 4)) * [0.2, 0.2, 2, 0.5]
        policies[0] = best
        scores = seconds_upright(envs, policies, seed=generation * CANDIDATES)
        best = policies[scores.argmax()]
        print(f"generation {generation}: the best lasts {scores.max():.2f} s")
        copies = np.tile(best, (CANDIDATES, 1))
        if scores.max() == SECONDS and seconds_upright(envs, copies, seed=1000).min() == SECONDS:
            break
    return best


if __name__ == "__main__":
    print("gains:", search())
