"""One comparison of an engine with a reference, and the search that several of them share."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from castle_sim.physics.engines import ENGINES


class Basis(StrEnum):
    """Where a case's expected value comes from."""

    THEORY = "theory"  # A closed form, a law of mechanics, or a published program that solves one.
    MEASUREMENT = "measurement"
    REGRESSION = "regression"  # An earlier run of the card solver. To meet it shows no change, not truth.


class KnownMiss(NamedTuple):
    """Why an engine cannot meet a case, and the range that it must keep to instead."""

    engine: str
    reason: str
    bounds: tuple[float, float]  # In the case's unit.


@dataclass(frozen=True)
class Case:
    """What is expected of one quantity, and how to measure it on an engine."""

    name: str
    expected: float
    tolerance: float  # In the same unit.
    unit: str
    measure: Callable[[str], float]
    limitations: tuple[KnownMiss, ...] = ()
    basis: Basis = Basis.THEORY
    needs_bending: bool = False

    @classmethod
    def within(
        cls, name: str, expected: float, share: float, unit: str, measure: Callable[[str], float], **rest: Any
    ) -> "Case":
        """A case whose tolerance is a share of what is expected."""
        return cls(name, expected, share * expected, unit, measure, **rest)

    def suits(self, engine: str) -> bool:
        return ENGINES[engine].can_bend or not self.needs_bending

    def run(self, engine: str) -> "CaseOutcome":
        measured = float(self.measure(engine))
        ok = abs(measured - self.expected) <= self.tolerance
        known = next((miss for miss in self.limitations if miss.engine == engine), None)
        limitation = None
        if known and not ok and known.bounds[0] <= measured <= known.bounds[1]:
            limitation = known.reason
        figures = self.expected, measured, self.tolerance, self.unit
        return CaseOutcome(
            self.name, engine, *figures, ok, limitation, known.bounds if known else None, self.basis
        )


@dataclass(frozen=True)
class CaseOutcome:
    """A case as one engine met it. A miss with a `limitation` is known, within its bounds, and no fault."""

    name: str
    engine: str
    expected: float
    measured: float
    tolerance: float
    unit: str
    ok: bool
    limitation: str | None
    miss_bounds: tuple[float, float] | None = None  # If the engine is known to miss this case.
    basis: Basis = Basis.THEORY

    @property
    def is_fault(self) -> bool:
        return not self.ok and self.limitation is None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def threshold(is_over: Callable[[float], bool], near: float, halvings: int = 6, span: float = 0.2) -> float:
    """Where `is_over` turns true, by bisection within a fraction `span` of `near`; by default to 0.3%.

    A threshold outside that range gives its nearer end, which is outside every tolerance.
    """
    low, high = (1 - span) * near, (1 + span) * near
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if is_over(middle) else (middle, high)
    return (low + high) / 2
