"""Learn to build in castle_sim/Build-v0, with NumPy alone, and compare the result with random play.

    python benchmarks/learning.py

A move's worth is taken to be linear in its features, and is fitted to the returns of the episodes so far.
It takes under a minute, and exits with 1 unless the learner is clearly the better.
"""

import sys

import gymnasium
import numpy as np

import castle_sim.envs

ROUNDS, EPISODES, TESTS = 4, 15, 15
STEPS, DISCOUNT, EXPLORING = 9, 0.7, 0.3
UNUSED = [castle_sim.envs.MOVE_FEATURES.index(name) for name in ("x", "y", "cos", "sin")]

env, rng = gymnasium.make("castle_sim/Build-v0", max_steps=STEPS), np.random.default_rng(0)


def episode(weights: np.ndarray | None, exploring: float, seed: int) -> tuple[list[np.ndarray], list[float]]:
    """The features and the reward of each move. With no weights, every move is random."""
    (seen, _), chosen, rewards, is_over = env.reset(seed=seed), [], [], False
    while not is_over:
        moves = np.delete(seen["observation"]["moves"][seen["action_mask"] == 1], UNUSED, axis=1)
        is_random = weights is None or rng.random() < exploring
        action = rng.integers(len(moves)) if is_random else (moves @ weights).argmax()
        seen, reward, ended, cut_off, _ = env.step(action)
        chosen.append(moves[action])
        rewards.append(float(reward))
        is_over = ended or cut_off
    return chosen, rewards


def learn() -> np.ndarray | None:
    weights, features, returns = None, [], []
    for start in range(0, ROUNDS * EPISODES, EPISODES):
        for seed in range(start, start + EPISODES):
            chosen, rewards = episode(weights, EXPLORING, seed)
            features += chosen
            returns += [np.polyval(rewards[step:][::-1], DISCOUNT) for step in range(len(rewards))]
        weights = np.linalg.lstsq(np.array(features), np.array(returns), rcond=1e-4)[0]
    return weights


def main() -> int:
    found = []
    for name, weights in (("random", None), ("learnt", learn())):
        heights = np.array([1000 * sum(episode(weights, 0.0, 1000 + seed)[1]) for seed in range(TESTS)])
        found.append((heights.mean(), heights.std(ddof=1) / np.sqrt(TESTS)))
        print(f"{name}: {found[-1][0]:.0f} ± {found[-1][1]:.0f} mm after {STEPS} moves, on {TESTS} new seeds")
    (random, random_error), (learnt, learnt_error) = found
    return int(learnt - random < 2 * np.hypot(random_error, learnt_error))


if __name__ == "__main__":
    sys.exit(main())
