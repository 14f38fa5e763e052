"""A castle as the steps that build it: the one model from which every format is written."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.errors import InputError
from castle_sim.motion.signals import Still
from castle_sim.output.instructions import wording
from castle_sim.output.instructions.measuring import SQUARE, Location, directly_over, position
from castle_sim.output.instructions.placements import PlacedPart, find_placements, in_steps, simegu_in_use
from castle_sim.output.instructions.steadiness import Steadiness, StepStatics
from castle_sim.physics.world import DivergedError
from castle_sim.scenario import Scenario
from castle_sim.showing import ShownAsReport
from castle_sim.simulation import caveats
from castle_sim.simulation.events import STAND_SECONDS
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.results import FORMAT, Verdict
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import DEG, MM


@dataclass(frozen=True, eq=False)
class Instruction:
    """One part of a step, where it goes, and the words for that."""

    placement: PlacedPart
    position: Location | None
    folded: tuple[str, ...]  # The letters of its own Simegu that later walls will use.
    text: str

    def to_dict(self) -> dict[str, Any]:
        part = self.placement
        return {
            "form": part.form.value,
            "card": part.kind.value,
            "cards": list(part.cards),
            "at_mm": [round(value / MM, 1) + 0.0 for value in part.base[:, :2].mean(axis=0).tolist()],
            "simegu": [{"floor": one.floor, "letter": one.letter} for one in part.simegu],
            "folded": list(self.folded),
            "text": self.text,
        }


@dataclass(frozen=True, eq=False)
class BookletStep:
    """A few parts that go up together. Steps are numbered from 1."""

    number: int
    title: str
    level: int
    moves: tuple[Instruction, ...]
    steadiness: Steadiness
    warnings: tuple[str, ...]

    @property
    def cards(self) -> tuple[int, ...]:
        """The ids of the new cards."""
        return tuple(card for move in self.moves for card in move.placement.cards)

    @property
    def kit(self) -> dict[Kind, int]:
        return dict(Counter(move.placement.kind for move in self.moves for _ in move.placement.cards))

    def to_dict(self) -> dict[str, Any]:
        found = self.steadiness
        return {
            "number": self.number,
            "title": self.title,
            "level": self.level,
            "cards": list(self.cards),
            "kit": {kind.value: count for kind, count in self.kit.items()},
            "parts": [move.to_dict() for move in self.moves],
            "stands": not found.falling,
            "slope_deg": found.slope and round(found.slope.size / DEG, 2),
            "miss_mm": found.miss and round(found.miss.size / MM, 2),
            "slipping": list(found.slipping),
            "judged_whole": not found.is_local,
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True, eq=False)
class Booklet(ShownAsReport):
    """How to build a castle that stands."""

    name: str
    castle: Castle
    steps: tuple[BookletStep, ...]
    notes: tuple[str, ...] = ()
    surface: str | None = None  # What the table is covered with, if the scenario says.

    @property
    def kit(self) -> dict[Kind, int]:
        return {kind: count for kind, count in self.castle.kit.items() if count}

    @property
    def folding(self) -> dict[Kind, str]:
        """How to fold each kind of card that has folds."""
        specs = map(self.castle.stock.spec, self.kit)
        return {spec.kind: wording.folding(spec) for spec in specs if spec.folds}

    @property
    def delicate(self) -> tuple[int, ...]:
        """The numbers of the steps that have a warning."""
        return tuple(step.number for step in self.steps if step.warnings)

    @property
    def placements(self) -> list[PlacedPart]:
        return [move.placement for step in self.steps for move in step.moves]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return {
            "format": FORMAT,
            "name": self.name,
            "stands": True,
            "problems": [],
            "notes": list(self.notes),
            "kit": {kind.value: count for kind, count in self.kit.items()},
            "cards": sum(self.kit.values()),
            "levels": self.castle.levels,
            "height_mm": round(self.castle.height / MM, 1),
            "folding": {kind.value: text for kind, text in self.folding.items()},
            "delicate": list(self.delicate),
            "steps": [step.to_dict() for step in self.steps],
        }


def plan_booklet(scenario: Scenario, on_step: Callable[[int, int], object]) -> Booklet:
    """The steps of a castle as a perfect hand builds it. `on_step` is told how many are done, of how many."""
    scenario = scenario.changed({"hand": "perfect"})
    stage = _built(scenario)
    _require_standing(stage, scenario)
    # Measurements and the statics are for flat cards.
    castle = _built(scenario.changed({"bending": False})).castle if scenario.bending else stage.castle
    placements = find_placements(castle)
    groups, statics = in_steps(placements), StepStatics(castle, placements)
    judged: list[Steadiness] = []
    for group in groups:
        on_step(len(judged), len(groups))
        judged.append(statics.after(group, judged[-1].falling if judged else ()))
    steps = tuple(_step(castle, placements, groups[index], index, judged) for index in range(len(groups)))
    notes = (*stage.notes, *caveats.of_bending(stage))
    return Booklet(scenario.name, castle, steps, notes, scenario.stock.surface)


def _require_standing(stage: Stage, scenario: Scenario) -> None:
    """It is left alone as in `stand`, since a tall castle may topple too slowly for the builder to see."""
    result = Run(stage, Script("stand", Still(STAND_SECONDS)), until_verdict=True).finish()
    if result.verdict is Verdict.DIVERGED:
        raise DivergedError(result.notes[-1])
    if result.verdict is Verdict.STANDS:
        return
    why = " ".join(stage.notes)
    if not stage.fallen.any() and (fall := result.first_fall):
        why = f"{fall.card_name} fell after {fall.time_s:.1f} s."
    raise InputError(f"{scenario.name}: this castle does not stand, so it has no instructions. {why}")


def _built(scenario: Scenario) -> Stage:
    stage = set_up(scenario)
    if stage.has_diverged:
        raise DivergedError(" ".join(stage.notes))
    return stage


def _step(
    castle: Castle,
    placements: Sequence[PlacedPart],
    group: Iterable[PlacedPart],
    index: int,
    judged: Sequence[Steadiness],
) -> BookletStep:
    moves = tuple(_moves(castle, group, placements))
    parts = [move.placement for move in moves]
    held_until = next((later + 1 for later in range(index, len(judged)) if not judged[later].falling), None)
    level = int(castle.structure.level[parts[0].cards[0]])
    warnings = tuple(wording.warnings(judged[index], held_until))
    if judged[index].is_local and not warnings:
        # The castle may have become delicate at any step between two whole judgements.
        wholes = [step for step, found in enumerate(judged) if not found.is_local]
        around = wholes[max(0, bisect(wholes, index) - 1) : bisect(wholes, index) + 1]
        if delicate := [step for step in around if judged[step].slope or judged[step].slipping]:
            warnings = (wording.delicate_nearby(delicate[0] + 1),)
    return BookletStep(index + 1, wording.title(parts), level, moves, judged[index], warnings)


def _moves(
    castle: Castle, group: Iterable[PlacedPart], placements: Sequence[PlacedPart]
) -> Iterator[Instruction]:
    in_use, last = simegu_in_use(placements), ""
    for new in group:
        earlier, folded = placements[: placements.index(new)], in_use.get(new.cards[0], ())
        if last and not folded and _repeats(castle, new, earlier[-1]):
            yield Instruction(new, None, folded, wording.more_alike(new))
            continue
        action, found = wording.action(castle, new, earlier, folded), position(new, earlier)
        text, last = "Do the same again." if action == last else action, action
        yield Instruction(new, found, folded, f"{text} {wording.measurements(new, found)}" if found else text)


def _repeats(castle: Castle, new: PlacedPart, below: PlacedPart) -> bool:
    """Whether a card lies exactly over one of its kind, and is turned the same way."""
    upper, lower = (castle.poses.rotation[part.cards[0]] for part in (new, below))
    is_over = new.kind is below.kind and directly_over(new, [below]) is not None
    return is_over and np.allclose(upper, lower, atol=SQUARE)
