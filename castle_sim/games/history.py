"""The moves of a game as plain data, for a saved game."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args

import numpy as np
from pydantic import TypeAdapter

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Part
from castle_sim.games.moves import Gesture, Move

_TYPES: dict[str, type] = {kind.__name__: kind for kind in (*get_args(Move), *get_args(Part), Gesture)}


def move_data(value: Any) -> Any:
    """A move, with each part of it under the name of its type. Numbers keep every bit."""
    if is_dataclass(value):
        own = {field.name: move_data(getattr(value, field.name)) for field in fields(value)}
        return {"type": type(value).__name__, **own}
    if isinstance(value, tuple | list | np.ndarray):
        return [move_data(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def read_move(data: Any) -> Move:
    """The reverse. Raises ValueError unless it is a move; whether it is a legal one is for the referee."""
    try:
        move: Move = _read(data)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a move") from error
    if not isinstance(move, get_args(Move)):
        raise ValueError("it is not a move")
    return move


def _read(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(_read, data))
    if not isinstance(data, dict):
        return data
    own = {key: Kind(value) if key == "kind" else _read(value) for key, value in data.items()}
    return _adapter(own.pop("type")).validate_python(own)


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[name])
