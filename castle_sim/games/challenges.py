"""The lesson and the challenges, which are games for one, and a person's best results in them."""

import json
import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click

from castle_sim.errors import InputError, counted
from castle_sim.files import bundled, read_text, writing
from castle_sim.games import referee
from castle_sim.games.state import GameState
from castle_sim.games.variants import Variant, load_variant
from castle_sim.scenario import read_yaml

VERSION = 1
MAX_BESTS_BYTES = 100_000
ALONE = {"players": {"fewest": 1, "most": 1, "teams": None}, "expert": None, "house_rules.hand_only": True}


class Challenge(NamedTuple):
    task: str
    variant: Variant


class SoloResult(NamedTuple):
    figure: float
    text: str


@cache
def _listed() -> Any:
    return read_yaml(bundled("assets") / "challenges.yaml", "list of challenges").data


def _challenge(entry: Any) -> Challenge:
    variant = load_variant(entry["extends"], {"name": entry["name"], **entry["changes"], **ALONE})
    return Challenge(entry["task"], variant.by_hand())


@cache
def lesson() -> Challenge:
    return _challenge(_listed()["lesson"])


@cache
def challenges() -> tuple[Challenge, ...]:
    """From the easiest up."""
    return tuple(map(_challenge, _listed()["challenges"]))


def solo_result(state: GameState) -> SoloResult:
    """Of the first side, in a finished game: its time in a race, and else its score."""
    is_timed = state.variant.end == "first_finished" and state.variant.has_real_clock
    figure = state.sides[0].finished_at or 0.0 if is_timed else referee.scores(state)[0]
    return SoloResult(figure, figure_text(state.variant, figure))


def figure_text(variant: Variant, figure: float) -> str:
    if variant.end == "shake" or (variant.end == "first_finished" and variant.has_real_clock):
        return f"{figure:.1f} s"
    if variant.end == "carry":
        return f"{figure:.3g} carries"
    if variant.scoring == "size":
        return f"{figure:g} mm high"
    return counted(round(figure), "card" if variant.scoring == "cards" else "point")


class Bests:
    """The best figure for each challenge by its name, kept in the user's own folder of settings."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or Path(click.get_app_dir("castle-sim")) / "bests.json"

    @property
    def is_new(self) -> bool:
        """Whether this user has never been welcomed."""
        return not self.path.exists()

    def read(self) -> dict[str, float]:
        """A file that cannot be read gives none."""
        with suppress(InputError):
            return self._stored()
        return {}

    def begin(self) -> None:
        """Note that the user has been here. It is no loss if that cannot be done."""
        with suppress(InputError):
            if self.is_new:
                self._write({})

    def record(self, state: GameState) -> bool:
        """Keep the result of a finished game if it is a best, and say whether it is.

        Raises InputError, and leaves the file alone, if that cannot be read or written.
        """
        if not referee.winners(state):
            return False
        bests, name, figure = self._stored(), state.variant.name, solo_result(state).figure
        sign = -1 if state.variant.has_real_clock else 1
        if is_best := name not in bests or sign * figure > sign * bests[name]:
            self._write(bests | {name: figure})
        return is_best

    def _stored(self) -> dict[str, float]:
        if self.is_new:
            return {}
        with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
            data = json.loads(read_text(self.path, MAX_BESTS_BYTES, "list of bests"))
            bests = {name: float(figure) for name, figure in data["bests"].items()}
            if data["version"] == VERSION and all(map(math.isfinite, bests.values())):
                return bests
        raise InputError(
            f"{self.path}: this is damaged or too new, so no best is kept. Delete it to begin again."
        )

    def _write(self, bests: dict[str, float]) -> None:
        with suppress(OSError):  # Writing says why.
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with writing(self.path) as scratch:
            scratch.write_text(json.dumps({"version": VERSION, "bests": bests}, indent=1) + "\n", "utf-8")
