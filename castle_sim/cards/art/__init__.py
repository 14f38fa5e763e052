"""The pictures on the cards, painted by code: the same call always gives the same pixels."""

from PIL import Image

from castle_sim.cards.art import plain
from castle_sim.cards.art.back import paint_back
from castle_sim.cards.art.canvas import CardCanvas, Colour
from castle_sim.cards.art.roofs import paint_roof
from castle_sim.cards.art.screen import paint_screen
from castle_sim.cards.art.walls import paint_wall
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import STANDARD_SIZES, Kind, Stock
from castle_sim.units import MM

__all__ = ["EDGE_COLOUR", "card_face", "edge_colour", "picture_number"]

EDGE_COLOUR = (236, 228, 210)  # Of the bare paper, where it is cut.


def edge_colour(kind: Kind) -> Colour:
    return plain.BRASS if kind.is_weight else EDGE_COLOUR


def picture_number(kind: Kind, value: int, card: int) -> int:
    """Which of its kind's pictures a card bears, from its value and its id."""
    return card % plain.DECK if kind in STANDARD_SIZES else value


def card_face(
    kind: Kind, value: int, stock: Stock, pixels_per_mm: float = 4, back: bool = False
) -> Image.Image:
    """One side of a card, in RGB. Right is the card's own +x and up is its +y.

    `value` is 1 to 4 for a Heki, and for a playing card its `picture_number`. The back is the -z side
    in the same texture coordinates, and does not give the value away.
    """
    length, width = (side / MM for side in stock.size(kind))
    pixels = (max(1, round(length * pixels_per_mm)), max(1, round(width * pixels_per_mm)))
    if not kind.is_games:
        return _other_face(kind, value, pixels, (length, width), back)
    if back:
        return paint_back(CardCanvas(pixels, least=(length, width)))
    if kind is Kind.HEKI:
        # A wall is painted as it stands, and the top of a Heki is its +x.
        return paint_wall(CardCanvas(pixels[::-1], least=(62, 88)), value).transpose(
            Image.Transpose.ROTATE_270
        )
    if kind is Kind.GAMEN:
        return paint_screen(CardCanvas(pixels, least=(124, 88)))
    canvas = CardCanvas(pixels, least=(length, width))
    tabs = [
        (length / 2 + x0, width / 2 - y1, length / 2 + x1, width / 2 - y0)
        for x0, x1, y0, y1 in (card_shape(kind, stock).cut_outs / MM).tolist()
    ]
    return paint_roof(canvas, tabs, is_copper=kind is Kind.SMALL_YANEGAE)


def _other_face(
    kind: Kind, value: int, pixels: tuple[int, int], size: tuple[float, float], back: bool
) -> Image.Image:
    if kind.is_weight:
        return plain.paint_weight(CardCanvas(pixels, size), kind.label.removesuffix(" weight"), back)
    if kind not in STANDARD_SIZES:
        return plain.paint_own_card(CardCanvas(pixels, size), kind.value, back)
    canvas, colour = CardCanvas(pixels[::-1], size[::-1]), plain.BLUE if kind == "bridge" else plain.RED
    face = plain.paint_playing_back(canvas, colour) if back else plain.paint_playing_card(canvas, value)
    return face.transpose(Image.Transpose.ROTATE_270)
