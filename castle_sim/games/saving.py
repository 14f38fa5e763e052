"""Saved games: JSON that holds the whole state, so that nothing is simulated again to resume one."""

import base64
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, model_validator

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, matrices, quaternions
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import Part
from castle_sim.errors import InputError
from castle_sim.files import read_text, writing
from castle_sim.games.audit import discrepancy
from castle_sim.games.moves import Gesture, Move, Turn
from castle_sim.games.placing import castle_of
from castle_sim.games.players import Player, check_players
from castle_sim.games.state import Ending, GameState, Side
from castle_sim.games.variants import MOST_PLAYERS, MOST_TURNS, VALUE_NAMES, Count, Deck, Kit, Variant
from castle_sim.limits import MAX_CARDS
from castle_sim.physics.engines import ENGINES, ONLY_RIGID, EngineName
from castle_sim.scenario import validate
from castle_sim.scenario.document import Document
from castle_sim.scenario.values import KeyProblem, Section, refuse_newer_version
from castle_sim.units import MM

FORMAT = "castle-sim game"
SUFFIX = ".game"
VERSION = 3  # Version 1 has rigid cards. Neither it nor 2 has air, an edge to the table, or the moves.
MAX_GAME_BYTES = 50_000_000  # About ten hours of a hand's paths.
MOST_BEND = 1.0  # m, in any term.
PLACE_DECIMALS, TURN_DECIMALS = 9, 12  # Of a mm, and of a quaternion's largest component.

Time = Annotated[float, Field(ge=0, le=1e9)]
Turns = Annotated[int, Field(ge=0, le=MOST_TURNS)]
Value = Annotated[int, Field(ge=1, le=4)]
Length = Annotated[float, Field(ge=-1e6, le=1e6)]
Unit = Annotated[float, Field(ge=-1.001, le=1.001)]

_MOVE_TYPES = {kind.__name__: kind for kind in (*get_args(Move), *get_args(Part), Gesture)}


class SavedPlayer(Section):
    name: str
    is_bot: bool
    pace: Literal["careful", "hasty"]
    shape: Literal["tall", "wide"]
    is_expert: bool
    thinks: bool = False
    clock_s: Time


class SavedSide(Section):
    kit: Kit
    hand: tuple[Value, ...]
    collapses: Turns
    finished_at_s: Time | None
    is_out: bool
    endured: Time


class SavedCard(Section):
    kind: Kind
    value: Annotated[int, Field(ge=0, le=4)]
    part: Annotated[str, Field(max_length=100)]
    piece: Turns
    loose: bool
    position_mm: tuple[Length, Length, Length]
    quaternion: tuple[Unit, Unit, Unit, Unit]  # x, y, z, w
    bend: str | None = None  # See `_bend_text`.

    @model_validator(mode="after")
    def _check(self) -> "SavedCard":
        if abs(math.hypot(*self.quaternion) - 1) > 1e-3:
            raise KeyProblem("quaternion", "its length must be 1.")
        if (self.kind is Kind.HEKI) != (self.value > 0):
            raise KeyProblem("value", "a Heki has a value from 1 to 4, and any other card has 0.")
        if not self.part.isprintable():
            raise KeyProblem("part", "it holds a character that cannot be printed.")
        self.bend_terms()
        return self

    def bend_terms(self) -> Floats | None:
        if self.bend is None:
            return None
        try:
            terms = np.frombuffer(base64.b64decode(self.bend, validate=True), "<f4").reshape(3, -1)
        except ValueError as error:
            raise KeyProblem("bend", "it must be three rows of 4-byte floats, in base64.") from error
        if not terms.size or not (np.abs(terms) < MOST_BEND).all():
            raise KeyProblem("bend", "no card bends like this.")
        return terms.astype(float)


class SavedGame(Section):
    format: Literal["castle-sim game"]
    version: Literal[1, 2, 3]
    seed: Annotated[int, Field(ge=0)]
    engine: EngineName
    variant: Variant
    players: Annotated[tuple[SavedPlayer, ...], Field(min_length=1, max_length=MOST_PLAYERS)]
    sides: Annotated[tuple[SavedSide, ...], Field(min_length=1, max_length=MOST_PLAYERS)]
    piles: Deck
    seat: Count
    turns: Turns
    round: Annotated[int, Field(ge=1, le=MOST_TURNS)]
    passes: Count
    absent: tuple[Count, ...]
    ended_by: Ending | None
    tables: Annotated[  # Each side's castle, or the one heap.
        tuple[Annotated[tuple[SavedCard, ...], Field(max_length=MAX_CARDS)], ...],
        Field(min_length=1, max_length=MOST_PLAYERS),
    ]

    @model_validator(mode="before")
    @classmethod
    def _known_version(cls, data: Any) -> Any:
        return refuse_newer_version(data, VERSION, "saved game")


def write_game(path: Path, state: GameState, seed: int, engine: str) -> None:
    """The file is written whole or not at all."""
    data = {
        "format": FORMAT,
        "version": VERSION,
        "seed": seed,
        "engine": engine,
        "variant": state.variant.model_dump(mode="json"),
        "players": [
            {key: value for key, value in vars(player).items() if key != "own"} | {"clock_s": clock}
            for player, clock in zip(state.players, state.clocks, strict=True)
        ],
        "sides": [_side_data(side) for side in state.sides],
        "piles": {name: state.piles[value] for value, name in VALUE_NAMES.items()},
        **{key: getattr(state, key) for key in ("seat", "turns", "round", "passes", "ended_by")},
        "absent": sorted(state.absent),
        "tables": [_castle_data(castle) for castle in state.castles],
        "history": [
            {"seat": turn.seat, "move": _move_data(turn.move), "began": turn.began, "spent_s": turn.spent}
            for turn in state.history
        ],
    }
    text = json.dumps(data, allow_nan=False, separators=(",", ":"))
    if len(text) >= MAX_GAME_BYTES:  # Better a game that cannot be replayed than one that cannot be opened.
        text = json.dumps(data | {"history": []}, allow_nan=False)
    with writing(path) as scratch:
        scratch.write_text(text + "\n", "utf-8")


def read_game(path: Path) -> tuple[GameState, int, str]:
    """The state, the seed and the engine of a saved game."""
    data = _read_json(path)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f"{path}: this is not a saved game of castle-sim.")
    with suppress(KeyError, TypeError, AttributeError):  # A game from before a rule goes on without it.
        data["variant"]["house_rules"].setdefault("win_is_earned", False)
        data["variant"]["house_rules"].setdefault("table_edge", False)
    with suppress(KeyError, AttributeError):
        data["variant"].setdefault("bending", False)
        data["variant"].setdefault("air", False)
    turns = data.pop("history", [])  # Its paths are far more values than a document may hold.
    saved = validate(SavedGame, Document.of(data, str(path)))
    try:
        state = _state(saved, _history(turns))
    except InputError as error:
        raise InputError(f"{path}: this saved game is damaged: {error}") from error
    return state, saved.seed, saved.engine


def as_saved(castle: Castle) -> Castle:
    """The castle that saving and reading would give, which doing so again leaves the same to the last bit.

    A game goes on from this after every move, so it cannot matter whether it really was saved.
    """
    return _as_saved(castle.stock, castle.cards, castle.poses)


def _as_saved(stock: Stock, cards: Sequence[Card], poses: Poses) -> Castle:
    places, turns = _places_and_turns(poses)
    bends = None if poses.bend is None else poses.bend.astype("<f4").astype(float, order="C")
    return castle_of(stock, cards, Poses(places * MM, matrices(turns) + 0.0, bends))  # Adding 0 clears -0.


def _places_and_turns(poses: Poses) -> tuple[Floats, Floats]:
    """Rounded far more coarsely than converting them errs, so that converting back and forth changes nothing.

    A rounded quaternion's length is no longer 1, so it is the ratios of its components that are rounded.
    """
    turns = quaternions(poses.rotation)
    ratios = (turns / np.abs(turns).max(axis=1, keepdims=True)).round(TURN_DECIMALS)
    places = (poses.position / MM).round(PLACE_DECIMALS) + 0.0
    return places, ratios / np.linalg.norm(ratios, axis=1, keepdims=True)


def is_saved_game(path: Path) -> bool:
    """Whether a file begins as a saved game does, damaged or not."""
    try:
        with path.open("rb") as stream:
            return f'"{FORMAT}"'.encode() in stream.read(200).replace(b"\0", b"")
    except (OSError, ValueError):
        return False


def _read_json(path: Path) -> Any:
    text = read_text(path, MAX_GAME_BYTES, "saved game")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}{place}: this is not a saved game, or it is cut short.") from error


def _side_data(side: Side) -> dict[str, Any]:
    data = asdict(side)
    data["finished_at_s"] = data.pop("finished_at")
    return data


def _castle_data(castle: Castle) -> list[dict[str, Any]]:
    places, turns = (array.tolist() for array in _places_and_turns(castle.poses))
    bends = castle.poses.bend
    return [
        {key: value for key, value in asdict(card).items() if key != "id"}
        | {"position_mm": places[card.id], "quaternion": turns[card.id]}
        | ({} if bends is None else {"bend": _bend_text(bends[card.id])})
        for card in castle.cards
    ]


def _bend_text(bend: Floats) -> str:
    """As one text, since a box of cards has tens of thousands of terms."""
    return base64.b64encode(bend.astype("<f4").tobytes()).decode()


def _state(saved: SavedGame, history: tuple[Turn, ...]) -> GameState:
    players = tuple(Player(**one.model_dump(exclude={"clock_s"})) for one in saved.players)
    check_players(players, saved.variant)
    if saved.variant.bending and not ENGINES[saved.engine].can_bend:
        raise InputError(ONLY_RIGID)
    if not saved.variant.bending and any(card.bend for cards in saved.tables for card in cards):
        raise InputError("a card is bent, in a game without bending.")
    state = GameState(
        variant=saved.variant,
        players=players,
        sides=tuple(
            Side(one.kit.counts(), one.hand, one.collapses, one.finished_at_s, one.is_out, one.endured)
            for one in saved.sides
        ),
        castles=tuple(_castle(cards, saved.variant.stock.to_stock()) for cards in saved.tables),
        piles={value: getattr(saved.piles, name) for value, name in VALUE_NAMES.items()},
        clocks=tuple(player.clock_s for player in saved.players),
        seat=saved.seat,
        turns=saved.turns,
        round=saved.round,
        passes=saved.passes,
        absent=frozenset(saved.absent),
        ended_by=saved.ended_by,
        history=history,
    )
    if problem := discrepancy(state):
        raise InputError(problem)
    return state


def _castle(saved: tuple[SavedCard, ...], stock: Stock) -> Castle:
    from scipy.spatial import KDTree

    places = np.array([card.position_mm for card in saved]).reshape(-1, 3) * MM
    if len(places) > 1 and KDTree(places).query(places, k=2)[0][:, 1].min() < stock.thickness / 4:
        raise InputError("two cards are in the same place.")
    cards = [
        Card(index, one.kind, one.value, one.part, one.piece, one.loose) for index, one in enumerate(saved)
    ]
    turns = np.array([card.quaternion for card in saved]).reshape(-1, 4)
    flat = Poses(places, matrices(turns))
    bent = [flat[index].bent_by(one.bend_terms()) for index, one in enumerate(saved)]
    return _as_saved(stock, cards, Poses.stack(bent))


def _move_data(value: Any) -> Any:
    """A move, with each part of it under the name of its type. Numbers keep every bit."""
    if is_dataclass(value):
        own = {field.name: _move_data(getattr(value, field.name)) for field in fields(value)}
        return {"type": type(value).__name__, **own}
    if isinstance(value, tuple | list | np.ndarray):
        return [_move_data(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _read_move(data: Any) -> Move:
    """The reverse. Raises ValueError unless it is a move; whether it is a legal one is for the referee."""
    try:
        move: Move = _from_data(data)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a move") from error
    if not isinstance(move, get_args(Move)):
        raise ValueError("it is not a move")
    return move


def _from_data(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(_from_data, data))
    if not isinstance(data, dict):
        return data
    own = {key: Kind(value) if key == "kind" else _from_data(value) for key, value in data.items()}
    return _adapter(own.pop("type")).validate_python(own)


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_MOVE_TYPES[name])


class SavedTurn(Section):
    seat: Annotated[int, Field(ge=0, lt=MOST_PLAYERS)]
    move: Annotated[Any, AfterValidator(_read_move)]
    began: Turns
    spent_s: Time


def _history(data: Any) -> tuple[Turn, ...]:
    try:
        turns = TypeAdapter(tuple[SavedTurn, ...]).validate_python(data)
    except ValidationError as error:
        raise InputError("its history is not a list of moves.") from error
    return tuple(Turn(one.seat, one.move, one.began, one.spent_s) for one in turns)
