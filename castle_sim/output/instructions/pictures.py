"""The castle in three dimensions: whole, and at each step with its new cards marked."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.castle.model import Castle
from castle_sim.output.instructions.booklet import BookletStep
from castle_sim.output.instructions.placements import Form, card_outlines, is_stack
from castle_sim.output.instructions.wording import numbers
from castle_sim.report import raster
from castle_sim.report.diagram import CREAM, FAINT, GREY, INK, ORANGE, WHITE, Bitmap, Diagram
from castle_sim.units import MM

PIXELS_PER_MM, FINENESS = 7, 2  # It is painted at twice that, and reduced.
MARGIN = 4.0
LARGEST = 0.45 / MM  # Millimetres of paper for a metre, so that one card does not fill a picture.
NEAR = 90 * MM  # A step's picture takes in at least the cards that come this near to its own.
PALENESS = 0.58  # Of the cards that are already there.
THICK_LINES = 3 / MM  # Pixels in a metre. In a smaller picture they would hide the cards.
INSET, WIDE_INSET = (13.0, 34.0), (20.0, 14.0)
SHADOW = "#e7e2d7"


def whole(castle: Castle, width: float, height: float) -> Diagram:
    """The finished castle, in a picture no higher than it needs."""
    outlines = _outlines(castle, len(castle.cards))[0]
    size = raster.span(outlines)
    scale = min(2 * LARGEST, *(np.array([width, height]) - 4 * MARGIN) / np.maximum(size, MM))
    diagram = Diagram(width, float(size[1] * scale + 4 * MARGIN))
    projection = _projection(outlines, scale, diagram.width, diagram.height)
    image = _painted(castle, len(castle.cards), len(castle.cards), projection)[0]
    diagram.marks.append(Bitmap(0, 0, diagram.width, diagram.height, image))
    return diagram


def of_step(castle: Castle, step: BookletStep, width: float, height: float) -> Diagram:
    """A close view of the new cards. If some of the castle is out of it, an inset shows it all."""
    first, count = step.cards[0], step.cards[-1] + 1
    outlines, card_of = _outlines(castle, count)
    is_new = card_of >= first
    low, high = outlines[is_new].min(axis=(0, 1)) - NEAR, outlines[is_new].max(axis=(0, 1)) + NEAR
    near = outlines[((outlines >= low) & (outlines <= high)).all(axis=(1, 2))]
    projection = _close_up(near, width, height, 0.0)
    middles = projection.see(outlines.mean(axis=1))[:, :2]
    is_cropped = ((middles < 0) | (middles > projection.size)).any()
    if is_cropped and _is_tall(outlines):
        projection = _close_up(near, width, height, INSET[0])
    image, owners = _painted(castle, first, count, projection)
    diagram = Diagram(width, height)
    diagram.marks.append(Bitmap(0, 0, width, height, image))
    if is_cropped:
        _add_inset(diagram, is_new, outlines)
    parts = [move.placement for move in step.moves if move.placement.form is not Form.HEAP]
    for cards in [step.cards] if is_stack(parts) else [part.cards for part in parts]:
        hidden_at = projection.see(outlines[np.isin(card_of, cards)].mean(axis=(0, 1)))[:2] / FINENESS
        places = _deepest(np.isin(owners[::FINENESS, ::FINENESS], cards)) or [hidden_at]
        diagram.tag([place / PIXELS_PER_MM for place in places], numbers(cards), WHITE, ORANGE)
    return diagram


def of_card(castle: Castle, card: int, height: float) -> Diagram:
    """One card's face, as it is usually seen, and in proportion to the castle's other cards."""
    kind, value = castle.cards[card].kind, castle.cards[card].value
    sizes = {one.kind: castle.stock.size(one.kind) for one in castle.cards}
    tall_ones = [
        one for one in sizes if one.stands_tall and not (one.is_weight or castle.stock.spec(one).folds)
    ]
    shown = {one: size[::-1] if one in tall_ones else size for one, size in sizes.items()}
    scale = height / max(max(size[0] / 2, size[1]) for size in shown.values())
    image = ImageOps.crop(raster.face(kind, value, castle.stock, False, 200), raster.BLEED)
    image = image.transpose(Image.Transpose.ROTATE_90) if kind in tall_ones else image
    width, tall = (side * scale for side in shown[kind])
    diagram, top = Diagram(width + 0.4, height + 0.4), 0.2 + (height - tall) / 2
    diagram.marks.append(Bitmap(0.2, top, width, tall, image))
    diagram.box(0.2, top, width, tall, None, INK, 0.15)
    return diagram


def _outlines(castle: Castle, count: int) -> tuple[Floats, Ints]:
    """Of the flat cards and the panels among the first `count` cards, and whose each is."""
    each = card_outlines(castle)[:count]
    return np.concatenate(each), np.repeat(np.arange(count), list(map(len, each)))


def _projection(points: Floats, scale: float, width: float, height: float) -> raster.Projection:
    fine = PIXELS_PER_MM * FINENESS
    size = round(width * PIXELS_PER_MM) * FINENESS, round(height * PIXELS_PER_MM) * FINENESS
    return raster.Projection.on(points, scale * fine, size)


def _close_up(points: Floats, width: float, height: float, spare: float) -> raster.Projection:
    """As near as it can be, with so many millimetres left free on the right."""
    room = np.array([width - spare, height]) - 2 * MARGIN
    projection = _projection(points, min(LARGEST, *room / np.maximum(raster.span(points), MM)), width, height)
    return projection._replace(shift=projection.shift - (spare / 2 * PIXELS_PER_MM * FINENESS, 0, 0))


def _is_tall(outlines: Floats) -> bool:
    width, height = raster.span(outlines)
    return bool(height > 1.3 * width)


def _painted(
    castle: Castle, first: int, count: int, projection: raster.Projection
) -> tuple[Image.Image, Ints]:
    """The first `count` cards, and whose each pixel is. If some are new, the others are pale."""
    outlines, card_of = _outlines(castle, count)
    image = raster.background(projection, outlines, CREAM, SHADOW)
    seen, rim = projection.see(outlines)[..., :2], castle.stock.simegu_height * projection.scale
    in_view = ((seen.max(axis=1) > -rim) & (seen.min(axis=1) - rim < projection.size)).all(axis=1)
    ids = np.unique(card_of[in_view])
    cards = [castle.cards[card] for card in ids]
    painted = raster.paint(castle.stock, cards, castle.poses[ids], projection, image)
    owners = np.append(ids, raster.NOTHING).astype(painted.dtype)[painted]
    edges = _widened(raster.borders(owners), int(projection.scale > THICK_LINES))
    if first < count:
        old = (owners != raster.NOTHING) & (owners < first)
        image.paste(WHITE, mask=Image.fromarray(old * np.uint8(255 * PALENESS)))
        image.paste(GREY, mask=Image.fromarray(edges))
        image.paste(ORANGE, mask=Image.fromarray(_widened(raster.borders(np.maximum(owners, first - 1)), 2)))
    else:
        image.paste(INK, mask=Image.fromarray(edges))
    return _in_few_colours(image.reduce(FINENESS)), owners


def _in_few_colours(image: Image.Image) -> Image.Image:
    """A third of the size in either format."""
    return image.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


def _widened(mask: Bools, pixels: int) -> Bools:
    mask = mask.copy()
    for _ in range(pixels):
        for view in (mask, mask.T):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return mask


def _deepest(shown: Bools) -> Sequence[Floats]:
    """Places in a patch of pixels, as column and row, beginning with the farthest from its edge."""
    stride = 6
    outside = np.pad(~shown[::stride, ::stride], 1, constant_values=True)
    depth = np.zeros(outside[1:-1, 1:-1].shape, int)
    while not outside.all():
        depth += ~outside[1:-1, 1:-1]
        outside = _widened(outside, 1)
    order = np.argsort(-depth, axis=None, kind="stable")[: np.count_nonzero(depth) : 7][:40]
    return list(np.column_stack(np.unravel_index(order, depth.shape)[::-1]) * float(stride))


def _add_inset(diagram: Diagram, is_new: Bools, outlines: Floats) -> None:
    size = raster.span(outlines)
    scale = min(np.array(INSET if _is_tall(outlines) else WIDE_INSET) / size)
    width, height = size * scale + 2
    projection = _projection(outlines, scale, width, height)
    seen, image = projection.see(outlines), Image.new("RGB", projection.size, WHITE)
    draw = ImageDraw.Draw(image)
    # The farthest go first, and the new cards last, so that nothing hides them.
    for panel in np.lexsort((seen[..., 2].mean(axis=1), is_new)).tolist():
        fill, line = (ORANGE, ORANGE) if is_new[panel] else (FAINT, GREY)
        draw.polygon(seen[panel, :, :2].ravel().tolist(), fill, line)
    x, image = diagram.width - width - 1, image.reduce(FINENESS)
    diagram.box(x, 1, width, height, WHITE, FAINT)
    diagram.marks.append(Bitmap(x + 0.2, 1.2, width - 0.4, height - 0.4, image))
