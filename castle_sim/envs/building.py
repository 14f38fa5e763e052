"""A Gymnasium environment: build as high as a kit allows."""

from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium import spaces

from castle_sim.arguments import MAX_SEED, whole_number
from castle_sim.envs.episode import METADATA, Episode, checked_render_mode
from castle_sim.envs.observing import Observation, observation_space
from castle_sim.games.candidates import most_candidates
from castle_sim.games.game import Game
from castle_sim.games.settings import MOST_TURNS
from castle_sim.games.variants import load_variant

KIT = {"large_yanegae": 4, "small_yanegae": 1, "gamen": 0, "heki": 18}  # That of Siote.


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
