"""A PettingZoo environment for any variant, in which the agents take turns as the referee says."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from castle_sim.arguments import MAX_SEED
from castle_sim.envs.episode import METADATA, Episode, checked_render_mode
from castle_sim.envs.observing import Observation, observation_space
from castle_sim.games.candidates import most_candidates
from castle_sim.games.game import Game, IllegalMoveError
from castle_sim.games.players import seat_players
from castle_sim.games.variants import Variant, load_variant


class GameEnv(AECEnv):
    """At the end, each winner gets 1 and each loser -1. If all win or none does, each gets 0.

    Where there is only one side, as in Yakata, the reward is its score instead.
    """

    metadata = METADATA | {"name": "castle_sim_game_v0", "is_parallelizable": False}

    def __init__(self, variant: Variant, players: int | None = None, render_mode: str | None = None) -> None:
        super().__init__()
        self.variant, self.render_mode = variant, checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(len(seat_players(players, variant)))]
        self.observation_spaces = {agent: observation_space(variant) for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Discrete(most_candidates(variant)) for agent in self.possible_agents
        }
        self._rng = np.random.default_rng()

    @property
    def game(self) -> Game:
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._episode: Episode = Episode(
            Game.new(self.variant, self.agents, seed=int(self._rng.integers(MAX_SEED)))
        )
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.game.player.name

    def observe(self, agent: str) -> Observation:
        return self._episode.observe(self.possible_agents.index(agent))

    def step(self, action: Any) -> None:
        if self.game.is_over:
            self._was_dead_step(action)
            return
        if (move := self._episode.move(action)) is None:
            last = len(self._episode.offered) - 1
            raise IllegalMoveError(f"The action {action!r} is masked. Allowed now: 0 to {last}.")
        self._episode.play(move)
        self.agent_selection = self.game.player.name
        if self.game.is_over:
            ended = self.truncations if self.game.ended_by == "turn_limit" else self.terminations
            ended.update(dict.fromkeys(self.agents, True))
            self.rewards = {agent: self._reward(seat) for seat, agent in enumerate(self.agents)}
            self._accumulate_rewards()

    def render(self) -> Any:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """It holds no window, file or process."""

    def _reward(self, seat: int) -> float:
        winners, scores = self.game.winners, self.game.scores
        if len(scores) == 1:
            return float(scores[0]) if winners else 0.0
        return 0.0 if len(winners) in (0, len(self.agents)) else 1.0 if seat in winners else -1.0


def game_env(
    variant: str | os.PathLike[str] | Variant,
    players: int | None = None,
    *,
    overrides: Mapping[str, object] | None = None,
    render_mode: str | None = None,
) -> Any:
    """A `GameEnv`, wrapped so that it must be reset before it is used. By default the fewest players play."""
    return OrderEnforcingWrapper(GameEnv(load_variant(variant, overrides), players, render_mode))
