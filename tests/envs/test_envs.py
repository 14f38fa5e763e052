import importlib
import sys

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env  # noqa: E402
from pettingzoo.test import api_test, seed_test  # noqa: E402

from castle_sim import envs  # noqa: E402
from castle_sim.errors import InputError, MissingExtraError  # noqa: E402

SMALL_HEAP = {"deck": {"ones": 2, "twos": 1, "threes": 1}, "karigoya": 1, "house_rules.heap_mm": [200, 150]}


def test_building_passes_gymnasiums_checks():
    check_env(gymnasium.make("castle_sim/Build-v0", render_mode="rgb_array").unwrapped)


def test_the_reward_is_the_height_gained_and_a_masked_action_does_nothing():
    env = gymnasium.make("castle_sim/Build-v0", max_steps=2, render_mode="rgb_array")
    seen, _ = env.reset(seed=0)
    empty = env.render()
    tent = seen["observation"]["moves"][:, envs.MOVE_FEATURES.index("tent")].argmax()
    seen, reward, *_ = env.step(tent)
    assert reward == pytest.approx(0.084, abs=0.001)
    assert seen["observation"]["cards"][:, envs.CARD_FEATURES.index("heki")].sum() == 2
    assert env.render().shape == empty.shape and (env.render() != empty).any()
    assert env.step(seen["action_mask"].argmin())[1:4] == (0, False, True)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice on observations that are dictionaries.
@pytest.mark.parametrize("name", ["hakkobu", "idzzi", "kitzune"])
def test_games_pass_pettingzoos_checks(name):
    changes = (SMALL_HEAP if name == "kitzune" else {}) | {"house_rules.turn_limit": 2}
    api_test(envs.game_env(name, 2, overrides=changes), num_cycles=4)
    seed_test(lambda: envs.game_env(name, 2, overrides=changes), num_cycles=4)


def test_the_winner_is_rewarded_and_only_the_mover_has_moves():
    env = envs.game_env("saiten", overrides={"deck": {"ones": 0, "twos": 0, "threes": 0, "fours": 2}})
    env.reset(seed=0)
    assert not env.observe("player_1")["action_mask"].any()
    with pytest.raises(InputError, match="is masked"):
        env.step(90)
    moves = env.observe("player_0")["observation"]["moves"]
    env.step(
        np.argmax(moves[:, envs.MOVE_FEATURES.index("tent")] * moves[:, envs.MOVE_FEATURES.index("heki")])
    )
    assert env.rewards == {"player_0": 1, "player_1": -1} and all(env.terminations.values())


def test_without_the_libraries_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(MissingExtraError, match="the extra 'rl'"):
        importlib.reload(envs)


def test_the_flat_space_holds_the_same_arrays_and_no_dictionary():
    nested, flat = (gymnasium.make(f"castle_sim/{name}-v0") for name in ("Build", "BuildFlat"))
    assert not any(isinstance(space, gymnasium.spaces.Dict) for space in flat.observation_space.values())
    for act in (lambda env: env.reset(seed=0), lambda env: env.step(1)):
        seen, same = act(nested)[0], act(flat)[0]
        assert same in flat.observation_space
        np.testing.assert_equal(same, {**seen["observation"], "action_mask": seen["action_mask"]})
