"""Rectangles, segments and hulls seen from above. A point is a complex number, x + iy, in metres."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Segment: TypeAlias = tuple[complex, complex]


class Rectangle(NamedTuple):
    middle: complex
    axis: complex  # A unit vector along its own x.
    half_x: float
    half_y: float

    @classmethod
    def along(cls, segment: Segment) -> "Rectangle":
        """With no width, and its own y along the segment."""
        start, end = segment
        return cls((start + end) / 2, (end - start) / abs(end - start) / 1j, 0.0, abs(end - start) / 2)

    def grown(self, by: float) -> "Rectangle":
        return Rectangle(self.middle, self.axis, self.half_x + by, self.half_y + by)

    def turned(self, axis: complex) -> "Rectangle":
        """Turned about the origin, as far as the unit vector `axis` is from x."""
        return Rectangle(self.middle * axis, self.axis * axis, self.half_x, self.half_y)

    def point(self, x: float, y: float) -> complex:
        """A point that is given in its own frame."""
        return self.middle + self.axis * complex(x, y)

    def overlaps(self, other: "Rectangle") -> bool:
        return not (self._is_beside(other) or other._is_beside(self))

    def clip(self, segment: Segment) -> Segment | None:
        """The part of a segment that lies inside it, by Liang and Barsky's method."""
        start, end = segment
        origin, run = (start - self.middle) / self.axis, (end - start) / self.axis
        enter, leave = 0.0, 1.0
        for at, step, half in ((origin.real, run.real, self.half_x), (origin.imag, run.imag, self.half_y)):
            if abs(step) > 1e-12:
                one, other = (-half - at) / step, (half - at) / step
                enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
            elif abs(at) > half:
                return None
        return (start + enter * (end - start), start + leave * (end - start)) if enter < leave else None

    def distance_from_midline(self, segment: Segment) -> float:
        """How near a segment comes to the line through its middle along its own y."""
        ends = [(end - self.middle) / self.axis for end in segment]
        low, high = sorted(end.real for end in ends)
        near, far = sorted(end.imag for end in ends)
        return abs(complex(max(low, -high, 0.0), max(near - self.half_y, -far - self.half_y, 0.0)))

    def _is_beside(self, other: "Rectangle") -> bool:
        """Whether one of its own sides is a separating axis."""
        apart, turn = (other.middle - self.middle) / self.axis, other.axis / self.axis
        cosine, sine = abs(turn.real), abs(turn.imag)
        return (
            abs(apart.real) >= self.half_x + cosine * other.half_x + sine * other.half_y
            or abs(apart.imag) >= self.half_y + sine * other.half_x + cosine * other.half_y
        )


class Hull:
    """The convex hull of some segments, by Andrew's monotone chain: the area over which they bear a load."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        # Rounding keeps the corners of a straight side from making sides of their own.
        points = sorted({(round(end.real, 7), round(end.imag, 7)) for ends in segments for end in ends})
        corners = [complex(*point) for point in points]
        ring = _half_ring(corners) + _half_ring(corners[::-1])
        self._sides = [
            (start, (end - start).conjugate() / abs(end - start))
            for start, end in zip(ring, ring[1:] + ring[:1], strict=True)
        ]

    def turned(self, axis: complex) -> "Hull":
        hull = Hull(())
        hull._sides = [(start * axis, along / axis) for start, along in self._sides]
        return hull

    def depth(self, point: complex) -> float:
        """How far a point is inside the nearest side. It is 0 or less if the point is not inside."""
        return min([((point - start) * along).imag for start, along in self._sides], default=0.0)


def _half_ring(points: list[complex]) -> list[complex]:
    ring: list[complex] = []
    for point in points:
        while len(ring) > 1 and ((point - ring[-2]) * (ring[-1] - ring[-2]).conjugate()).imag <= 0:
            ring.pop()
        ring.append(point)
    return ring[:-1]
