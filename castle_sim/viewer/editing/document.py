"""The castle that is being edited: its plan, its history, and whether it has been saved."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from castle_sim.building.builder import Builder
from castle_sim.building.transcribing import as_it_stands
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Piece, pieces
from castle_sim.errors import InputError
from castle_sim.games.variants import BoxContents, Deck
from castle_sim.limits import MAX_CARDS
from castle_sim.physics.engines import DEFAULT_ENGINE, engine_named
from castle_sim.scenario import Scenario, save_scenario
from castle_sim.simulation.stage import Stream

BOX = {Kind(name): count for name, count in BoxContents()} | {Kind.HEKI: sum(count for _, count in Deck())}


class Draft:
    """One state of the plan, laid out exactly and with no physics."""

    def __init__(self, base: Scenario, plan: Iterable[Piece], is_original: bool = False) -> None:
        self.base, self.plan, self.is_original = base, tuple(plan), is_original
        self.builder = Builder(base.to_stock(), rng=Stream.HAND.of(base.seed))
        self.builder.place(self.plan)
        self._for_event: dict[str, Draft] = {}

    @cached_property
    def castle(self) -> Castle:
        return self.builder.castle()

    @cached_property
    def scenario(self) -> Scenario:
        """What the other commands would run. The plan must not be empty."""
        return self.base if self.is_original else self.base.with_plan(self.plan)

    def for_event(self, event: str) -> "Draft":
        """With what an event implies, such as cards that bend for a load. It is itself if that is nothing."""
        if event not in self._for_event:
            base = self.base.for_event(event)
            self._for_event[event] = self if base is self.base else Draft(base, self.plan, self.is_original)
        return self._for_event[event]

    def resting_on(self, card: int) -> set[int]:
        """The ids of a card's whole piece, and of every piece that would lose a support without it."""
        cards, loads = self.castle.cards, self.castle.structure.loads
        found: set[int] = set()
        frontier = {card}
        while frontier:
            numbers = {cards[one].piece for one in frontier}
            new = {other.id for other in cards if other.piece in numbers} - found
            found |= new
            frontier = {above for one in new for above in loads[one]} - found
        return found


class CastleDocument:
    """A scenario under edit. If `is_empty`, it starts without the scenario's castle."""

    def __init__(self, base: Scenario, path: Path | None = None, is_empty: bool = False) -> None:
        plan = [] if is_empty else pieces(base.to_plan(), base.to_stock())
        self.name = "New castle" if is_empty else base.name
        self.path = path
        self.draft = Draft(base, plan, is_original=not is_empty)
        self._saved = self.draft
        self._past: list[Draft] = []
        self._future: list[Draft] = []

    @property
    def is_unsaved(self) -> bool:
        now, saved = self.draft, self._saved
        return bool(now.plan) and _edited(now) != _edited(saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def cards_left(self) -> dict[Kind, int]:
        """In one box; negative where the castle uses more. Other kinds of card are not counted."""
        return {kind: BOX[kind] - used for kind, used in self.draft.castle.kit.items() if kind in BOX}

    def add(self, parts: Iterable[Piece]) -> None:
        self._set_plan((*self.draft.plan, *parts))

    def transcribe(self, castle: Castle) -> None:
        """Take a castle as it stands in the physics."""
        self._set_plan(as_it_stands(castle))

    def remove(self, card: int) -> None:
        """Take away a card's piece, and whatever rests on it."""
        gone = {self.draft.castle.cards[one].piece for one in self.draft.resting_on(card)}
        self._set_plan(piece for number, piece in enumerate(self.draft.plan) if number not in gone)

    def set_bending(self, is_on: bool) -> None:
        """An edit like any other: it can be undone, and is saved."""
        if is_on and not (engine := engine_named(self.draft.base.engine)).can_bend:
            advice = f"To bend them, open the viewer with --engine {DEFAULT_ENGINE}."
            raise InputError(f"{engine.label}'s cards are rigid. {advice}")
        self._change({"bending": None if is_on else False})

    def set_air(self, is_on: bool) -> None:
        self._change({"air": is_on})

    def take(self, scenario: Scenario) -> None:
        """Put another castle in this one's place, as an edit that can be undone."""
        self._push(Draft(scenario, pieces(scenario.to_plan(), scenario.to_stock()), is_original=True))

    def undo(self) -> None:
        if self._past:
            self._future.append(self.draft)
            self.draft = self._past.pop()

    def redo(self) -> None:
        if self._future:
            self._past.append(self.draft)
            self.draft = self._future.pop()

    def save(self, path: Path) -> None:
        if not self.draft.plan:
            raise InputError("There is nothing to save: the table is empty.")
        save_scenario(self.draft.scenario, path)
        self.name, self.path, self._saved = path.name, path, self.draft

    def _change(self, keys: dict[str, object]) -> None:
        self._push(Draft(self.draft.base.changed(keys), self.draft.plan, self.draft.is_original))

    def _set_plan(self, plan: Iterable[Piece]) -> None:
        draft = Draft(self.draft.base, plan)
        if len(draft.builder.cards) > MAX_CARDS:
            raise InputError(f"The limit is {MAX_CARDS:,} cards.")
        self._push(draft)

    def _push(self, draft: Draft) -> None:
        self._past.append(self.draft)
        self.draft, self._future = draft, []


def _edited(draft: Draft) -> object:
    """All that the viewer can change."""
    return draft.plan, draft.base.bending, draft.base.air
