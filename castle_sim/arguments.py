"""Checks of the arguments of public functions. Each returns the value, or raises InputError."""

import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from castle_sim.errors import InputError, choices_hint

MAX_SEED = 2**63 - 1


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise _refusal(name, value, f"Allowed: a whole number from {least} to {most:,}.")
    return int(value)


def positive(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise _refusal(name, value, "Allowed: a number over 0.")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """One of some words, in any case."""
    if (word := str(value).strip().lower()) not in choices:
        raise _refusal(name, value, choices_hint(word, choices))
    return word


def _refusal(name: str, value: Any, allowed: str) -> InputError:
    return InputError(f"{name}: {reprlib.repr(value)} is not allowed. {allowed}")
