"""Where the Simegu stand on a floor card, and the tents that they seat.

Spacings are worked out for square-edged cards, in the floor's own frame.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from castle_sim.cards.stock import Kind, Stock
from castle_sim.errors import InputError
from castle_sim.units import DEG, MM

FOOT_CLEARANCE = 0.1 * MM  # Left between a foot and a tab, so that no card starts inside another.
RIDGE_PLAY = 2 * MM  # How far along its ridge a hand may misplace a tent.


class Tab(NamedTuple):
    """A Simegu, placed by the middle of the face that a foot rests against."""

    x: float
    y: float
    axis: int  # 0 if that face looks along x, 1 if along y.
    facing: int  # +1 or -1 along the axis. The cut-out lies on this side, under the tent.

    def footprint(self, stock: Stock, start: float, end: float) -> tuple[float, float, float, float]:
        """(x0, x1, y0, y1) of the strip as wide as the tab, from `start` to `end` in front of its face."""
        along, across = (self.x, self.y) if self.axis == 0 else (self.y, self.x)
        near, far = sorted((along + self.facing * start, along + self.facing * end))
        left, right = across - stock.simegu_width / 2, across + stock.simegu_width / 2
        return (near, far, left, right) if self.axis == 0 else (left, right, near, far)


class Seat(NamedTuple):
    """The place for a tent between two facing Simegu."""

    x: float
    turn: float  # 0: the ridge runs along the floor's y.
    lean: float
    tabs: tuple[Tab, Tab]


def foot_reach(slope_length: float, thickness: float, lean: float) -> float:
    """How far a wall's foot reaches out from under the ridge."""
    return slope_length * math.sin(lean) + thickness * math.cos(lean)


def lean_for_reach(slope_length: float, thickness: float, reach: float) -> float:
    """The inverse of `foot_reach`."""
    diagonal = math.hypot(slope_length, thickness)
    return math.asin(min(1.0, reach / diagonal)) - math.atan2(thickness, slope_length)


def seats(kind: Kind, stock: Stock) -> list[Seat]:
    """Every place on a card for a tent of Heki, whether or not the tabs are folded up."""
    return list(_seats(kind, stock)) if kind in (Kind.LARGE_YANEGAE, Kind.SMALL_YANEGAE) else []


@lru_cache(maxsize=64)
def _seats(kind: Kind, stock: Stock) -> list[Seat]:
    narrow = _half_span(stock, stock.lean)
    if kind is Kind.LARGE_YANEGAE:
        bay = stock.size(kind)[0] / 4
        outer = [_seat(x, axis, narrow, stock.lean) for x in (-bay, bay) for axis in (0, 1)]
        middle = [_seat(0.0, axis, narrow, stock.lean) for axis in (0, 1)]
        return outer + [seat for seat in middle if not _is_in_the_way(seat, outer, stock)]
    half_span = _half_span(stock, stock.karigoya_lean)
    wide = _seat(0.0, 0, half_span, stock.karigoya_lean)
    third = Tab(half_span - 2 * narrow, 0.0, 0, 1)
    return [wide, Seat(half_span - narrow, 0.0, stock.lean, (third, wide.tabs[1]))]


def folded_tabs(kind: Kind, stock: Stock) -> list[Tab]:
    """The Simegu that stand up on a card. Refuses a stock that puts one off its card."""
    tabs = list(dict.fromkeys(tab for seat in seats(kind, stock) for tab in seat.tabs))
    length, width = stock.size(kind)
    for tab in tabs:
        x0, x1, y0, y1 = tab.footprint(stock, -stock.thickness, stock.simegu_height)
        if max(-x0, x1) > length / 2 or max(-y0, y1) > width / 2:
            is_karigoya = kind is Kind.SMALL_YANEGAE and stock.karigoya_lean > stock.lean
            key, lean = (
                ("karigoya_lean_deg", stock.karigoya_lean) if is_karigoya else ("lean_deg", stock.lean)
            )
            raise InputError(
                f"a lean of {lean / DEG:g}° puts a Simegu off the {kind.label} "
                f"({length / MM:g} × {width / MM:g} mm): use a smaller {key} or a larger {kind.value}_mm."
            )
    return tabs if stock.simegu_height > 0 else []


def _half_span(stock: Stock, lean: float) -> float:
    return foot_reach(stock.wall_size(Kind.HEKI)[0], stock.thickness, lean) + FOOT_CLEARANCE


def _seat(x: float, axis: int, half_span: float, lean: float) -> Seat:
    dx, dy = (half_span, 0.0) if axis == 0 else (0.0, half_span)
    return Seat(x, axis * math.pi / 2, lean, (Tab(x - dx, -dy, axis, 1), Tab(x + dx, dy, axis, -1)))


def _is_in_the_way(seat: Seat, used: list[Seat], stock: Stock) -> bool:
    """Whether a tab of `seat` would touch the foot of a tent in any of the `used` seats."""
    half_ridge = stock.wall_size(Kind.HEKI)[1] / 2 + RIDGE_PLAY
    under_wall = stock.simegu_height * math.tan(stock.lean) + stock.thickness + 2 * FOOT_CLEARANCE
    for tab in seat.tabs:
        x0, x1, y0, y1 = tab.footprint(stock, -stock.thickness, 0.0)
        for stop in (stop for other in used for stop in other.tabs):
            wide = stock.simegu_width / 2 - half_ridge
            grow_x, grow_y = (0.0, wide) if stop.axis == 0 else (wide, 0.0)
            f0, f1, g0, g1 = stop.footprint(stock, FOOT_CLEARANCE / 2, under_wall)
            if x0 < f1 - grow_x and x1 > f0 + grow_x and y0 < g1 - grow_y and y1 > g0 + grow_y:
                return True
    return False
