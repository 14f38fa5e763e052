"""Where each card goes on which sheet of paper. Millimetres, from the top left corner."""

from collections.abc import Sequence
from typing import NamedTuple

from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.errors import InputError
from castle_sim.report.diagram import Paper
from castle_sim.units import MM

MARGIN = 7.0  # Most printers cannot reach nearer the edge.
FOOTER = 19.0  # For the ruler and the legend.
GAP = 2.0


class Slot(NamedTuple):
    """A card's place, by its middle."""

    card: Card
    x: float
    y: float
    is_turned: bool  # A quarter turn anticlockwise, so that its +x points up the page.


def lay_out(stock: Stock, cards: Sequence[Card], paper: Paper) -> list[list[Slot]]:
    """Rows of cards of one kind. A sheet holds only cards of one paper, and no weights."""
    by_paper: dict[tuple[float, float], list[Card]] = {}
    for card in (card for card in cards if not card.kind.is_weight):
        spec = stock.spec(card.kind)
        by_paper.setdefault((spec.areal_density, spec.thickness), []).append(card)
    return [sheet for alike in by_paper.values() for sheet in _packed(stock, alike, paper)]


def _packed(stock: Stock, cards: Sequence[Card], paper: Paper) -> list[list[Slot]]:
    """Each row goes on the first sheet that still has room for it."""
    sheets: list[list[Slot]] = []
    free: list[float] = []  # The height left on each sheet.
    for kind in dict.fromkeys([*stock.specs, *(card.kind for card in cards)]):
        waiting = sorted((card for card in cards if card.kind == kind), key=lambda card: card.value)
        while waiting:
            is_turned = _best_turn(kind, stock, paper)
            width, height = printed_size(kind, stock, is_turned)
            sheet = next((index for index, left in enumerate(free) if left >= height), len(sheets))
            if sheet == len(sheets):
                sheets.append([])
                free.append(_room(paper)[1])
            across = _fitting(width, _room(paper)[0])
            first = (paper.width - (across - 1) * (width + GAP)) / 2
            y = paper.height - MARGIN - FOOTER - free[sheet] + height / 2
            row, waiting = waiting[:across], waiting[across:]
            sheets[sheet] += [
                Slot(card, first + n * (width + GAP), y, is_turned) for n, card in enumerate(row)
            ]
            free[sheet] -= height + GAP
    return sheets


def _room(paper: Paper) -> tuple[float, float]:
    """The width and height that cards may fill."""
    return paper.width - 2 * MARGIN, paper.height - 2 * MARGIN - FOOTER


def printed_size(kind: Kind, stock: Stock, is_turned: bool) -> tuple[float, float]:
    length, width = (round(side / MM, 6) for side in stock.size(kind))
    return (width, length) if is_turned else (length, width)


def _fitting(length: float, room: float) -> int:
    return int((room + GAP) // (length + GAP))


def _best_turn(kind: Kind, stock: Stock, paper: Paper) -> bool:
    def capacity(is_turned: bool) -> int:
        width, height = printed_size(kind, stock, is_turned)
        return _fitting(width, _room(paper)[0]) * _fitting(height, _room(paper)[1])

    best = max((False, True), key=capacity)
    if not capacity(best):
        length, width = printed_size(kind, stock, False)
        raise InputError(
            f"A {kind.label} of {length:g} × {width:g} mm does not fit on {paper.name}, which has room for "
            f"{_room(paper)[0]:g} × {_room(paper)[1]:g} mm: use larger paper or a smaller card."
        )
    return best
