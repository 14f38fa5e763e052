"""What there is to show, out of whatever a user has in hand."""

import os
from collections.abc import Sequence
from typing import Protocol, TypeAlias, runtime_checkable

from castle_sim.cards.exaggeration import require_exaggeration
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.scenario import Scenario, load, loading
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.replay_file import as_replay, is_replay
from castle_sim.simulation.results import Result
from castle_sim.simulation.scripted import Simulation
from castle_sim.simulation.stage import Stage

Source: TypeAlias = Replay | Result | Simulation | loading.Source


@runtime_checkable
class PlacedCards(Protocol):
    """Cards at one moment, as a `Castle` has them."""

    @property
    def stock(self) -> Stock: ...
    @property
    def cards(self) -> Sequence[Card]: ...
    @property
    def poses(self) -> Poses: ...


def opened_or_placed(source: Source | Stage | PlacedCards) -> Replay | Scenario | PlacedCards:
    """As `opened`, but a castle that is already built will do too."""
    if isinstance(source, Stage):
        return source.castle
    return source if isinstance(source, PlacedCards) else opened(source)


def opened(source: Source) -> Replay | Scenario:
    """A run, or a scenario. A file is known by its content."""
    if isinstance(source, Replay | Result | Simulation) or (
        isinstance(source, str | os.PathLike) and is_replay(source)
    ):
        return as_replay(source)
    return load(source)


def require_bends(subject: Scenario | Replay | PlacedCards, exaggerate: float) -> None:
    """Refuse to exaggerate rigid cards, which would look like cards that do not bend under their load."""
    require_exaggeration(exaggerate)
    bends = subject.bending if isinstance(subject, Scenario) else subject.poses.bend is not None
    if not bends and exaggerate not in (0, 1):
        raise InputError(
            f"exaggerate is {exaggerate:g}, but these cards are rigid, so they have no bends to enlarge."
        )
