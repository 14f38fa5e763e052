"""The environments: Gymnasium's for building alone, and PettingZoo's for any variant."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper
from PIL import Image, ImageOps

from castle_sim.arguments import MAX_SEED, one_of, whole_number
from castle_sim.envs.observing import Observation, observation_space, observe
from castle_sim.games.candidates import candidates, most_candidates
from castle_sim.games.game import Game, IllegalMoveError
from castle_sim.games.moves import Move
from castle_sim.games.players import seat_players
from castle_sim.games.variants import MOST_TURNS, Variant, load_variant
from castle_sim.report.sketch import TABLE, sketch

RENDER_MODES = ("rgb_array", "ansi")
FRAME = (384, 384)  # Pixels.
METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}

KIT = {"large_yanegae": 4, "small_yanegae": 1, "gamen": 0, "heki": 18}  # That of Siote.


class Episode:
    """A game, and the moves on offer in it. An action is the number of one of `offered`."""

    def __init__(self, game: Game) -> None:
        self.game, self.told = game, ""
        self.offered = candidates(game.state)

    def move(self, action: Any) -> Move | None:
        """None for an action that is masked."""
        is_whole = np.ndim(action) == 0 and np.issubdtype(np.asarray(action).dtype, np.integer)
        return self.offered[int(action)].move if is_whole and 0 <= action < len(self.offered) else None

    def play(self, move: Move) -> None:
        self.told = self.game.play(move).text
        self.offered = candidates(self.game.state)

    def observe(self, seat: int) -> Observation:
        return observe(self.game.state, seat, self.offered if seat == self.game.state.seat else [])

    def render(self, mode: str | None) -> NDArray[np.uint8] | str | None:
        if mode == "ansi":
            scores = ", ".join(f"{score:g}" for score in self.game.scores)
            return f"{self.told} {self.game.end_text or self.game.goal_text} Scores: {scores}.".strip()
        return self._picture() if mode == "rgb_array" else None

    def _picture(self) -> NDArray[np.uint8]:
        row = self.game.one_table() if len(self.game.castles) > 1 else self.game.castles[0]
        frame = Image.new("RGB", FRAME, TABLE)
        if cards := [card for card in row.cards if card.id not in self.game.state.absent]:
            picture = sketch(row.stock, cards, row.poses[[card.id for card in cards]])
            frame = ImageOps.pad(picture, FRAME, color=TABLE)
        return np.array(frame)


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


class BuildEnv(gymnasium.Env[Observation, Any]):
    """Yakata for one player. The reward is the height gained, in metres, so a collapse takes it all back.

    An episode ends with a collapse or a finished castle, and is cut off after `max_steps`.
    A masked action does nothing, but uses up a step. `overrides` change keys of the variant.
    With `flat`, the arrays stand beside the mask, for learners that refuse one dictionary inside another.
    """

    metadata = METADATA

    def __init__(
        self,
        kit: Mapping[str, int] | None = None,
        max_steps: int = 30,
        overrides: Mapping[str, object] | None = None,
        render_mode: str | None = None,
        flat: bool = False,
    ) -> None:
        max_steps = whole_number("max_steps", max_steps, 1, MOST_TURNS - 1)
        own = {"kit": dict.fromkeys(KIT, 0) | dict(kit or KIT), "house_rules.turn_limit": MOST_TURNS}
        self.variant = load_variant("yakata", {**own, **(overrides or {})})
        self.max_steps, self.render_mode = max_steps, checked_render_mode(render_mode)
        self._is_flat = flat
        self.observation_space = spaces.Dict(self._arranged(observation_space(self.variant).spaces))
        self.action_space = spaces.Discrete(most_candidates(self.variant))
        self._episode, self._steps = Episode(Game.new(self.variant)), 0

    @property
    def game(self) -> Game:
        return self._episode.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = Episode(Game.new(self.variant, seed=int(self.np_random.integers(MAX_SEED))))
        self._steps = 0
        observation = self._arranged(self._episode.observe(0))
        return observation, {"action_mask": observation["action_mask"].copy()}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        before, move = self.game.state.castle.height, self._episode.move(action)
        if move is not None:
            self._episode.play(move)
        self._steps += 1
        state, observation = self.game.state, self._arranged(self._episode.observe(0))
        is_over = self.game.is_over or state.side.collapses > 0
        info = {"action_mask": observation["action_mask"].copy(), "was_masked": move is None}
        return observation, state.castle.height - before, is_over, self._steps >= self.max_steps, info

    def action_masks(self) -> Any:
        """The mask, by the name under which maskable learners ask for it."""
        return self._episode.observe(0)["action_mask"].astype(bool)

    def render(self) -> Any:
        return self._episode.render(self.render_mode)

    def _arranged(self, nested: Observation) -> Observation:
        """An observation, or its spaces, in the form that was asked for."""
        return {**nested["observation"], "action_mask": nested["action_mask"]} if self._is_flat else nested


class GameEnv(AECEnv):
    """The agents take turns as the referee says.

    At the end, each winner gets 1 and each loser -1. If all win or none does, each gets 0.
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
        game = Game.new(self.variant, self.agents, seed=int(self._rng.integers(MAX_SEED)))
        self._episode: Episode = Episode(game)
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
