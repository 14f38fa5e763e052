"""The notes on what would make a verdict look better, or surer, than it is."""

import math
from collections.abc import Collection, Iterator

from castle_sim.cards.crossing import TABLE, crossings
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Castle
from castle_sim.errors import counted
from castle_sim.simulation.stage import Stage
from castle_sim.units import MILLINEWTON_METRE


def of_castle(castle: Castle, slid_at_g: float | None) -> Iterator[str]:
    if castle.cards and all(card.loose for card in castle.cards):
        yield "There is no castle, only a heap, whose cards never count as fallen."
    if slid_at_g:
        subject = "It" if castle.structure.castles == 1 else "A castle"
        yield f"{subject} was sliding whole by {slid_at_g:.2f} g, so it felt less than the table did."


def of_weights(castle: Castle, poses: Poses, out_of_play: Collection[int]) -> Iterator[str]:
    """A weight's fall is no card's, so the verdict does not show it."""
    weights = [weight for weight in castle.weights if weight.id not in out_of_play]
    fallen = castle.has_fallen(poses) if weights else ()
    if dropped := [weight for weight in weights if fallen[weight.id]]:
        more = f", and so did {counted(len(dropped) - 1, 'other weight')}" if dropped[1:] else ""
        yield f"The {dropped[0].name} fell{more}."


def of_solver(stage: Stage, unconverged_steps: int) -> Iterator[str]:
    if stage.has_long_step:
        step, own = stage.world.step_s * 1000, stage.world.own_step_s * 1000
        yield f"The step of {step:g} ms is longer than the engine's own {own:g} ms, so it is less accurate."
    if unconverged_steps:
        yield f"The solver did not converge in {counted(unconverged_steps, 'step')}."


def of_bending(stage: Stage) -> Iterator[str]:
    if stage.world.bends and (scaled := of_stiffness(stage.castle.stock)):
        yield scaled
    if stage.world.bends and stage.scenario:
        for kind in filter(stage.castle.kit.get, stage.scenario.cards.of_estimated_stiffness):
            stiffness = _written(stage.castle.stock.spec(kind).material.stiffness)
            yield (
                f"The {kind.label}'s stiffness of {stiffness} is an estimate, scaled from the stock's. "
                f"To give your own, set cards.{kind}.stiffness_mnm."
            )


def of_stiffness(stock: Stock) -> str | None:
    """The note for a stiffness that was not given, and is not the default one either."""
    if math.isclose(stock.stiffness_scale, 1):
        return None
    return (
        f"The stiffness of {_written(stock.stiffness)} is an estimate, scaled from the default card's by "
        "thickness and grammage. To give your own, set stock.stiffness_mnm."
    )


def _written(stiffness: tuple[float, float]) -> str:
    along, across = (f"{float(f'{value / MILLINEWTON_METRE:.3g}'):g}" for value in stiffness)
    return f"[{along}, {across}] mN·m"


def of_crossed_cards(castle: Castle, poses: Poses, out_of_play: Collection[int]) -> Iterator[str]:
    ids = [card.id for card in castle.cards if card.id not in out_of_play]
    if crossed := crossings([castle.shapes[card] for card in ids], poses[ids]):
        one, other = (
            "the table" if index == TABLE else castle.cards[ids[index]].name for index in crossed[0]
        )
        more = f", and {counted(len(crossed) - 1, 'other crossing')}" if crossed[1:] else ""
        yield f"The solver left {one} passing through {other}{more}. Real cards cannot do that."
