"""Who plays: people and bots, as `--players` names them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from castle_sim.errors import InputError, choices_hint
from castle_sim.games.moves import Move
from castle_sim.games.variants import Variant
from castle_sim.scenario.validation import shown
from castle_sim.scenario.values import as_name

LONGEST_NAME = 40
PACES = ("careful", "hasty")
SHAPES = ("tall", "wide")

OwnBot: TypeAlias = Callable[[Any], Move]  # It is given the `Game`, as its seat sees it.


@dataclass(frozen=True)
class Player:
    """A person or a bot. A person's pace and shape are those of the suggestions made to them."""

    name: str
    is_bot: bool = False
    pace: Literal["careful", "hasty"] = "careful"
    shape: Literal["tall", "wide"] = "tall"
    is_expert: bool = False
    thinks: bool = False  # It looks ahead, and has no fixed pace or shape.
    own: OwnBot | None = field(default=None, compare=False)  # A user's function, which chooses its moves.

    @property
    def style(self) -> str:
        style = self.name if self.own else "thinking" if self.thinks else f"{self.pace} {self.shape}"
        return style + " expert" * self.is_expert


Players: TypeAlias = int | str | Sequence[str | Player | OwnBot] | None


def seat_players(players: Players, variant: Variant, people: int = 0) -> tuple[Player, ...]:
    """The players of a game, from a count or a list such as "West,bot:hasty,bot:wide:expert".

    With a count, by default the variant's fewest, the first `people` seats go to people and the rest to bots.
    """
    if isinstance(players, str):
        text = unicodedata.normalize("NFKC", players).strip()
        players = int(text) if re.fullmatch(r"[-+]?[0-9]{1,9}", text) else text.split(",")
    if players is None or isinstance(players, int):
        count = variant.players.counts[0] if players is None else players
        _require_count(count, variant)
        styles = SHAPES if _leaves_the_shape_open(variant) else PACES
        bots = (f"bot:{styles[number % 2]}" for number in range(count))
        players = [f"Player {seat + 1}" if seat < people else next(bots) for seat in range(count)]
    if not isinstance(players, Iterable):
        raise InputError(
            'players: give a count, or a list with an entry for each seat, such as [my_bot, "bot"].'
        )
    seated: list[Player] = []
    for entry in players:
        seated.append(_seated(entry, seated))
    check_players(seated, variant)
    return tuple(seated)


def check_players(players: Sequence[Player], variant: Variant) -> None:
    """Refuse players who cannot play this variant together."""
    _require_count(len(players), variant)
    for player in players:
        if not (0 < len(player.name) <= LONGEST_NAME and player.name.isprintable()):
            allowed = f"1 to {LONGEST_NAME} printable characters"
            raise InputError(f"players: the name {shown(player.name)} is not allowed. Allowed: {allowed}.")
        if player.is_expert and variant.expert is None:
            raise InputError(f"players: {variant.name} has no handicap for an expert.")
    name, times = Counter(player.name.casefold() for player in players).most_common(1)[0]
    if times > 1:
        raise InputError(f"players: {times} players are called {shown(name)}; give each a name of their own.")
    experts = expert_sides(players, variant)
    if shortfall := variant.shortfall(variant.kit_for(len(players), expert) for expert in experts):
        raise InputError(f"players: with {sum(experts)} experts among {len(players)} players, {shortfall}.")


def expert_sides(players: Sequence[Player], variant: Variant) -> list[bool]:
    """For each side, whether it builds with the handicap: a team does if any member is an expert."""
    sides = variant.players.sides(len(players))
    return [any(player.is_expert for player in players[side::sides]) for side in range(sides)]


def _leaves_the_shape_open(variant: Variant) -> bool:
    return variant.mechanism == "piles" or (variant.end == "shake" and not variant.enforces_antei)


def _require_count(count: int, variant: Variant) -> None:
    *others, last = counts = variant.players.counts
    if count not in counts:
        allowed = f"{', '.join(map(str, others))} or {last}" if others else str(last)
        raise InputError(f"players: {variant.name} is for {allowed} player{'s' * (last > 1)}, not {count}.")


def _seated(entry: str | Player | OwnBot, before: Sequence[Player]) -> Player:
    if isinstance(entry, Player):
        return replace(entry, is_bot=True) if entry.own else entry
    if isinstance(entry, str):
        return _parse(entry, len(before))
    if not callable(entry) or isinstance(entry, type):
        raise InputError(
            f"players: {shown(repr(entry))} is not allowed. Allowed: a name, bot:STYLE, "
            "or a function or callable object that takes the game and returns a move."
        )
    name = str(getattr(entry, "__name__", type(entry).__name__)).strip("<>")[: LONGEST_NAME - 2]
    is_taken = any(player.name.casefold() == name.casefold() for player in before)
    return Player(f"{name} {len(before) + 1}" if is_taken else name, is_bot=True, own=entry)


def _parse(entry: str, seat: int) -> Player:
    name, *written = (piece.strip() for piece in entry.split(":"))
    words, is_bot = [as_name(word) for word in written], as_name(name) == "bot"
    allowed = (*PACES, *SHAPES, "thinking", "expert") if is_bot else ("expert",)
    for word in words:
        if word not in allowed:
            hint = choices_hint(word, allowed) + ("" if is_bot else " A bot is written bot:STYLE.")
            raise InputError(f"players: {shown(word)} in {shown(entry)} is not a style. {hint}")
    for pair in (PACES, SHAPES, *(("thinking", style) for style in (*PACES, *SHAPES))):
        if set(pair) <= set(words):
            raise InputError(f"players: {shown(entry)} cannot be both {pair[0]} and {pair[1]}.")
    player = Player(
        name,
        is_bot,
        pace="hasty" if "hasty" in words else "careful",
        shape="wide" if "wide" in words else "tall",
        is_expert="expert" in words,
        thinks="thinking" in words,
    )
    return replace(player, name=f"Bot {seat + 1}") if is_bot else player
