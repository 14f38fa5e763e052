"""What a rating found. Field names are the JSON keys, and carry their units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from castle_sim.rating import wording
from castle_sim.rating.evidence import Capacity, Evidence
from castle_sim.rating.ranking import Standings
from castle_sim.showing import ShownAsReport
from castle_sim.simulation.doubts import doubts
from castle_sim.simulation.results import Mechanism
from castle_sim.stats.intervals import Range
from castle_sim.units import MM

FORMAT = 1


@dataclass(frozen=True, eq=False)
class CastleRating:
    """One castle's report card. A range is of collapses, and is None if there was no attempt to test."""

    name: str
    builds: float | None
    tilt_deg: Range | None
    shake_g: Range | None
    shake_mm: Range | None
    wind_m_s: Range | None
    load_grams: Range | None
    weakest_direction_deg: float | None  # Of the shake.
    limited_by: Mechanism | None  # How it most often falls in the shake.
    why: str
    advice: str
    evidence: Evidence = field(repr=False)

    @classmethod
    def of(cls, found: Evidence) -> "CastleRating":
        ranges, shake = {key: test.collapse for key, test in found.tests.items()}, found.tests.get("shake_g")
        in_building = found.example and (found.example.collapse or found.example.first_fall)
        return cls(
            name=found.name,
            builds=found.built.share,
            tilt_deg=ranges.get("tilt_deg"),
            shake_g=ranges.get("shake_g"),
            shake_mm=found.in_mm(found.protocols.shake) if shake else None,
            wind_m_s=ranges.get("wind_m_s"),
            load_grams=ranges.get("load_grams"),
            weakest_direction_deg=shake.direction_deg if shake else None,
            limited_by=shake.mechanism if shake else in_building.mechanism if in_building else None,
            why=wording.limit(found),
            advice=wording.advice(found),
            evidence=found,
        )

    def to_dict(self) -> dict[str, Any]:
        found, walks = self.evidence, self.evidence.walks
        own = {
            key: value._asdict() if isinstance(value, Range) else value for key, value in vars(self).items()
        }
        del own["evidence"]
        return own | {
            "limited_by": self.limited_by and self.limited_by.value,
            "advice_test": found.gain and found.gain.to_dict(),
            "builds_by_hand": {hand: built.share for hand, built in found.built_by_hand.items()},
            "attempts": found.built.attempts,
            "walk": walks
            and {
                "survives": {style: count.share for style, count in walks.survives.items()},
                "intact": {style: count.share for style, count in walks.intact.items()},
                "attempts": walks.survives["careful"].attempts,
                "direction_deg": walks.direction_deg,
            },
            "tests": {key: _test_data(key, test) for key, test in found.tests.items()},
            "doubts": {key: [round(end, 3) for end in ends] for key, ends in doubts(found.scenario).items()},
            "cards": found.cards,
            "levels": found.castle.levels,
            "height_mm": round(found.castle.height / MM, 1),
        }


def _test_data(key: str, test: Capacity) -> dict[str, Any]:
    return {
        "collapse": test.collapse._asdict(),
        "first_fall": test.first_fall._asdict(),
        "attempts": test.attempts,
        "outlasted": test.outlasted,
        "direction_deg": None if key == "load_grams" else test.direction_deg,
        "mechanism": test.mechanism and test.mechanism.value,
    }


@dataclass(frozen=True, eq=False)
class Rating(ShownAsReport):
    """The outcome of `rate`."""

    title: str
    castles: tuple[CastleRating, ...]
    standings: Mapping[str, Standings] = field(repr=False)
    seed: int
    minutes: float
    is_complete: bool  # False if time ran out, or it was stopped.

    @property
    def ranking(self) -> dict[str, list[list[str]]]:
        """For each figure, groups of names from best to worst. Those of a group cannot be told apart."""
        groups = {key: list(map(list, found.groups)) for key, found in self.standings.items()}
        return groups | {"shake_mm": groups["shake_g"]}

    @property
    def notes(self) -> list[str]:
        notes = [note for castle in self.castles for note in wording.cautions(castle.evidence)]
        short = (
            "The rating ended early, so it rests on fewer attempts than usual, and its ranges are rougher."
        )
        return [short] * (not self.is_complete) + notes

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        tests = self.castles[0].evidence.protocols
        compared = self.standings.items() if self.castles[1:] else ()
        return {
            "format": FORMAT,
            "title": self.title,
            "castles": [castle.to_dict() for castle in self.castles],
            "ranking": self.ranking,
            "ranking_notes": {key: wording.statement(found) for key, found in compared},
            "frequencies_hz": {
                one.key: one.hertz for one in (tests.slow_shake, tests.shake, tests.fast_shake)
            },
            "seed": self.seed,
            "minutes": self.minutes,
            "is_complete": self.is_complete,
            "notes": self.notes,
        }
