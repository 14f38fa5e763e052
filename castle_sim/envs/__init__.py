"""Environments for reinforcement learning. Importing this registers those for building with Gymnasium."""

from castle_sim.errors import import_extra

for _library in ("gymnasium", "pettingzoo"):
    import_extra(_library, "rl", "castle_sim.envs")

import gymnasium  # noqa: E402

from castle_sim.envs.environments import BuildEnv, GameEnv, game_env  # noqa: E402
from castle_sim.envs.observing import CARD_FEATURES, MOVE_FEATURES, STATUS_FEATURES  # noqa: E402

__all__ = ["CARD_FEATURES", "MOVE_FEATURES", "STATUS_FEATURES", "BuildEnv", "GameEnv", "game_env"]

gymnasium.register("castle_sim/Build-v0", "castle_sim.envs.environments:BuildEnv")
gymnasium.register("castle_sim/BuildFlat-v0", "castle_sim.envs.environments:BuildEnv", kwargs={"flat": True})
