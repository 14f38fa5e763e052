"""Telling a slide from a fall, in falls as a result's dict gives them."""

from collections.abc import Mapping
from typing import Any

from castle_sim.simulation.results import Cause, Verdict


def is_slide(fall: Mapping[str, Any] | None) -> bool:
    """A replay from the first release names no cause, and has only falls."""
    return fall is not None and fall.get("cause") == Cause.SLID


def verdict_name(verdict: str, collapse: Mapping[str, Any] | None) -> str:
    return "Slid away" if verdict == Verdict.COLLAPSED and is_slide(collapse) else verdict.capitalize()
