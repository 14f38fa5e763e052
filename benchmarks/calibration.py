"""Whether `calibrate` recovers a known stock from tests made in the card solver, and how often its
intervals hold the truth when those tests are read with errors.

Run: python benchmarks/calibration.py [REPEATS]
"""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from castle_sim.building.settling import rest
from castle_sim.calibration import calibrate
from castle_sim.cards.bends import bent_points
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import Grip, Load, SupportMotion, World
from castle_sim.units import DEG, GRAM, MM, G


@dataclass(frozen=True)
class Deck:
    """Known cards, and the kitchen tests of them. No formula of `calibrate` is used."""

    size_mm: tuple[float, float]
    grammage_gsm: float
    thickness_mm: float
    friction: float
    table_friction: float
    stiffness_mnm: tuple[float, float]

    def measurements(self, tip_grams: float) -> dict[str, Any]:
        long, short = self.size_mm
        grams = 52 * self._shape(long * MM, short * MM).mass / GRAM
        return {
            "deck": {
                "cards": 52,
                "grams": grams,
                "height_mm": 52 * self.thickness_mm,
                "size_mm": self.size_mm,
            },
            "slide_on_table_deg": self.sliding_angle(on_card=False),
            "slide_on_card_deg": self.sliding_angle(on_card=True),
            "widest_tent_mm": self.widest_tent(),
            "droop_along": self.droop(long, short, tip_grams),
            "droop_across": self.droop(short, long, tip_grams),
        }

    def sliding_angle(self, on_card: bool) -> float:
        """The board rises by a tenth of a degree at a time."""
        world, floor = self._table(on_card)
        card = world.add(self._shape(*np.multiply(self.size_mm, MM)), Poses.at((0, 0, floor + self._half)))
        rest(world, 0.05)
        for degrees in np.arange(5, 80, 0.1):
            gravity = np.tile(G * np.array([math.sin(degrees * DEG), 0, -math.cos(degrees * DEG)]), (1, 1))
            _in_gravity(world, gravity.repeat(round(0.03 / world.step_s), axis=0))
            if world.velocities()[card, 0] > 0.5 * MM:
                return float(degrees)
        raise ArithmeticError("the card never slid")

    def widest_tent(self) -> float:
        stood, fell = 0.0, 2 * self.size_mm[0]
        for _ in range(9):
            span = (stood + fell) / 2
            stood, fell = (span, fell) if self._tent_stands(span * MM) else (stood, span)
        return stood

    def droop(self, side_mm: float, width_mm: float, tip_grams: float) -> dict[str, float]:
        """Four fifths of the side hang over.

        The sheet is twice that long, and held along its middle, so that its mirror image is a perfect clamp.
        Gravity comes on slowly, so that it does not swing.
        """
        overhang, width = 0.8 * side_mm * MM, width_mm * MM
        shape, world = self._shape(2 * overhang, width), make_world("native", 1.0, 1.0, bending=True)
        # The solver takes the first stiffness for this sheet's longer side, which need not be the card's.
        is_turned = (2 * overhang >= width) != (side_mm >= width_mm)
        along, across = np.multiply(self.stiffness_mnm[:: -1 if is_turned else 1], 1e-3)
        world.add(shape, Poses.at((0, 0, 1)), Material(1.0, 1.0, (along, across)))
        for hand, y in enumerate(np.linspace(-width / 2, width / 2, 9)):
            world.hold(
                Grip(0, np.array([0, y, 0]), np.array([0, y, 1]), np.zeros(3), 1e5, max_force=10), hand
            )
        tip = np.array([overhang, 0, 0])
        for share in np.sin(np.linspace(0, math.pi / 2, 100)) ** 2:
            gravity = np.array([0, 0, -share * G])
            world.push([Load(0, tip_grams * GRAM * gravity, end) for end in (tip, -tip)])
            _in_gravity(world, np.tile(gravity, (round(0.01 / world.step_s), 1)))
        pose = world.poses()[0]
        assert pose.bend is not None
        drop = 1 - pose.apply(bent_points(shape, pose.bend, tip[None]))[0, 2]
        return {"overhang_mm": overhang / MM, "droop_mm": float(drop / MM), "tip_grams": tip_grams}

    def misses(self, stock: dict[str, Any]) -> dict[str, float]:
        """By what share each value of a calibrated stock is off."""
        return {name: found / true - 1 for name, true, found in self.beside(stock)}

    def beside(self, found: dict[str, Any]) -> list[tuple[str, float, Any]]:
        pairs = [(key, getattr(self, key), found[key]) for key in found if key != "stiffness_mnm"]
        return [*pairs, *zip(("along", "across"), self.stiffness_mnm, found["stiffness_mnm"], strict=True)]

    @property
    def _half(self) -> float:
        return self.thickness_mm * MM / 2

    def _shape(self, length: float, width: float) -> Shape:
        halves = np.array([[length, width]]) / 2
        return Shape.of(Poses.at((0, 0, 0))[None], halves, 2 * self._half, self.grammage_gsm * GRAM)

    def _table(self, on_card: bool) -> tuple[World, float]:
        """A world and the height of its floor: the table, or a sheet of the same card that cannot slip."""
        world = make_world("native", self.friction, 10.0 if on_card else self.table_friction)
        if on_card:
            world.add(self._shape(0.3, 0.2), Poses.at((0, 0, self._half)))
        return world, 2 * self._half * on_card

    def _tent_stands(self, span: float) -> bool:
        (world, floor), (length, width) = self._table(on_card=True), np.multiply(self.size_mm, MM)
        slope = math.acos(span / 2 / length)
        for side in (-1, 1):
            x = side * (span / 4 + self._half * math.sin(slope))
            z = floor + length / 2 * math.sin(slope) + self._half * math.cos(slope)
            world.add(self._shape(length, width), Poses.at((x, 0, z), turned(side * slope, axis=1)))
        rest(world, 0.5)
        return bool(world.poses().position[1:, 2].min() > z - 0.5 * MM)


def _in_gravity(world: World, gravity: Any) -> None:
    world.step(SupportMotion(gravity, 0 * gravity, 0 * gravity))


DECKS = {
    "Poker cards": Deck((88.9, 63.5), 320, 0.3, 0.42, 0.47, (11, 5)),
    "Limp, slippery cards": Deck((88.9, 57.2), 250, 0.25, 0.22, 0.3, (4, 3)),
    "Index cards": Deck((127, 76), 180, 0.2, 0.6, 0.8, (3, 1.2)),
}
COINS = dict(zip(DECKS, (7.5, 2.5, 0.7), strict=True))  # Grams on the tip, for a droop of about a fifth.


def misread(exact: dict[str, Any], rng: np.random.Generator, repeats: int) -> dict[str, Any]:
    """Each instrument is off by up to its reading error, and the repeats scatter as much as is usual."""

    def read(value: float, error: float, scatter: float = 0.0, count: int = repeats) -> list[float]:
        return (value + rng.uniform(-error, error) + scatter * rng.standard_normal(count)).tolist()

    deck = exact["deck"]
    sizes = [read(side, 0.5)[0] for side in deck["size_mm"]]
    height = read(deck["height_mm"], 0.5, 0.01 * deck["height_mm"])
    found = {"deck": {"cards": 52, "grams": read(deck["grams"], 1), "height_mm": height, "size_mm": sizes}}
    found |= {key: read(exact[key], 1, 1.5) for key in ("slide_on_table_deg", "slide_on_card_deg")}
    found["widest_tent_mm"] = read(exact["widest_tent_mm"], 0.5, 0.03 * exact["widest_tent_mm"])
    for key in ("droop_along", "droop_across"):
        test = exact[key]
        found[key] = {
            "overhang_mm": read(test["overhang_mm"], 0.5)[0],
            "droop_mm": read(test["droop_mm"], 0.5, 0.05 * test["droop_mm"]),
            "tip_grams": test["tip_grams"] * rng.uniform(0.98, 1.02),
        }
    return found


def print_far_droops() -> None:
    """With no coin a far droop is the elastica's, so what is missed here is the solver's own error."""
    for stiffness in (2.0, 1.3, 0.95):
        deck = replace(DECKS["Index cards"], stiffness_mnm=(stiffness, 0.4 * stiffness))
        exact = deck.measurements(0.0)
        share = exact["droop_along"]["droop_mm"] / exact["droop_along"]["overhang_mm"]
        miss = deck.misses(calibrate({**exact, "reading_error": {"ruler_mm": 0.05}}).stock)["along"]
        print(f"Limp index cards that droop by {share:.0%} of the overhang: along {miss:+.1%}")


def main(batches: int) -> None:
    for name, deck in DECKS.items():
        for tip_grams in (0.0, COINS[name]):
            exact = deck.measurements(tip_grams)
            found = calibrate({**exact, "reading_error": {"ruler_mm": 0.05}})
            droops = " and ".join(f"{exact[key]['droop_mm']:.1f}" for key in ("droop_along", "droop_across"))
            misses = ", ".join(f"{key} {miss:+.1%}" for key, miss in deck.misses(found.stock).items())
            face = next(each.value for each in found.estimates if each.test == "slide_on_card_deg")
            print(
                f"{name}, {tip_grams:g} g, droops {droops} mm: {misses}, face {face / deck.friction - 1:+.1%}"
            )
    print_far_droops()
    deck, rng = DECKS["Poker cards"], np.random.default_rng(0)
    exact = deck.measurements(7.5)
    for repeats in (1, 3) if batches else ():
        rows = [deck.beside(calibrate(misread(exact, rng, repeats)).intervals) for _ in range(batches)]
        held = np.mean([[low <= true <= high for _, true, (low, high) in row] for row in rows], axis=0)
        shares = ", ".join(f"{key} {share:.1%}" for (key, *_), share in zip(rows[0], held, strict=True))
        print(f"Intervals that held the truth, {repeats} readings of each: {shares}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
