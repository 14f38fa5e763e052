"""One comparison of an engine with theory, and the search that several of them share."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    """What theory expects of one quantity, and how to measure it on an engine."""

    name: str
    expected: float
    tolerance: float  # In the same unit.
    unit: str
    measure: Callable[[str], float]
    limitations: tuple[tuple[str, str], ...] = ()  # An engine, and why it cannot meet the case.

    def run(self, engine: str) -> "Outcome":
        measured = float(self.measure(engine))
        ok = abs(measured - self.expected) <= self.tolerance
        limitation = None if ok else dict(self.limitations).get(engine)
        return Outcome(self.name, engine, self.expected, measured, self.tolerance, self.unit, ok, limitation)


@dataclass(frozen=True)
class Outcome:
    """A case as one engine met it. A miss with a `limitation` is known, and is no fault."""

    name: str
    engine: str
    expected: float
    measured: float
    tolerance: float
    unit: str
    ok: bool
    limitation: str | None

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
