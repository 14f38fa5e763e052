"""The castle in three dimensions: whole, and at each step with its new cards marked."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.art import card_face
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.output import raster
from castle_sim.output.instructions.booklet import Step
from castle_sim.output.instructions.drawing import FAINT, INK, NEW, PAPER, WHITE, Drawing, Label, Picture
from castle_sim.output.instructions.placements import Form
from castle_sim.units import MM

PIXELS_PER_MM, FINENESS = 7, 2  # It is painted at twice that, and reduced.
MARGIN = 4.0
LARGEST = 0.45 / MM  # Millimetres of paper for a metre, so that one card does not fill a picture.
NEAR = 90 * MM  # A step's picture takes in at least the cards that come this near to its own.
PALENESS = 0.58  # Of the cards that are already there.
INSET = (15.0, 30.0)
SHADOW = "#e7e2d7"


def whole(castle: Castle, width: float, height: float) -> Drawing:
    """The finished castle, in a picture no higher than it needs."""
    outlines = raster.corners(castle.stock, castle.cards, castle.poses)
    size = raster.span(outlines)
    scale = min(2 * LARGEST, *(np.array([width, height]) - 4 * MARGIN) / np.maximum(size, MM))
    drawing = Drawing(width, float(size[1] * scale + 4 * MARGIN), "The finished castle")
    camera = _camera(outlines, scale, drawing.width, drawing.height)
    image = _painted(castle, len(castle.cards), len(castle.cards), camera)[0]
    drawing.marks.append(Picture(0, 0, drawing.width, drawing.height, image))
    return drawing


def of_step(castle: Castle, step: Step, width: float, height: float) -> Drawing:
    """A close view of the new cards. If some of the castle is out of it, an inset shows it all."""
    first, count = step.cards[0], step.cards[-1] + 1
    outlines = raster.corners(castle.stock, castle.cards[:count], castle.poses[:count])
    low, high = outlines[first:].min(axis=(0, 1)) - NEAR, outlines[first:].max(axis=(0, 1)) + NEAR
    near = outlines[((outlines >= low) & (outlines <= high)).all(axis=(1, 2))]
    scale = min(LARGEST, *(np.array([width, height]) - 2 * MARGIN) / np.maximum(raster.span(near), MM))
    camera = _camera(near, scale, width, height)
    image, owners = _painted(castle, first, count, camera)
    drawing = Drawing(width, height, f"The castle after step {step.number}, with its new cards in colour")
    drawing.marks.append(Picture(0, 0, width, height, image))
    middles = camera.see(outlines.mean(axis=1))[:, :2]
    if ((middles < 0) | (middles > camera.size)).any():
        _add_inset(drawing, castle, first, outlines)
    for part in (move.placement for move in step.moves if move.placement.form is not Form.HEAP):
        shown = np.isin(owners, part.cards)
        hidden_at = middles[list(part.cards)].mean(axis=0) / FINENESS
        places = _deepest(shown[::FINENESS, ::FINENESS]) if shown.any() else [hidden_at]
        drawing.tag([place / PIXELS_PER_MM for place in places], part.number, WHITE, NEW)
    drawing.marks.append(Label(2, height - 2.6, "From the front right", FAINT, 2.2, anchor="start"))
    return drawing


def of_card(castle: Castle, card: int, height: float) -> Drawing:
    """One card's face, as it is usually seen, and in proportion to the castle's other cards."""
    kind, value = castle.cards[card].kind, castle.cards[card].value
    sizes = {one.kind: castle.stock.size(one.kind) for one in castle.cards}
    shown = {one: size[::-1] if _stands_tall(one) else size for one, size in sizes.items()}
    scale = height / max(max(size[0] / 2, size[1]) for size in shown.values())
    image = card_face(kind, value, castle.stock, 12 * scale * MM)
    image = image.transpose(Image.Transpose.ROTATE_90) if _stands_tall(kind) else image
    width, tall = (side * scale for side in shown[kind])
    drawing = Drawing(width + 0.4, height + 0.4, kind.label)
    drawing.marks.append(Picture(0.2, 0.2 + height - tall, width, tall, image))
    x, y = (0.2, width + 0.2), (0.2 + height - tall, height + 0.2)
    drawing.line([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1]), (x[0], y[0])], INK, 0.15)
    return drawing


def _stands_tall(kind: Kind) -> bool:
    return kind is Kind.HEKI


def _camera(points: Floats, scale: float, width: float, height: float) -> raster.Camera:
    fine = PIXELS_PER_MM * FINENESS
    size = round(width * PIXELS_PER_MM) * FINENESS, round(height * PIXELS_PER_MM) * FINENESS
    return raster.Camera.on(points, scale * fine, size)


def _painted(castle: Castle, first: int, count: int, camera: raster.Camera) -> tuple[Image.Image, Floats]:
    """The first `count` cards, and whose each pixel is. If some are new, the others are pale."""
    cards, poses = castle.cards[:count], castle.poses[:count]
    paper = np.array(ImageColor.getrgb(PAPER), np.float32)
    table = raster.table(camera, raster.corners(castle.stock, cards, poses), PAPER, SHADOW)
    pixels, owners = raster.paint(castle.stock, cards, poses, camera, table)
    pixels[_widened(raster.borders(owners), 1)] = ImageColor.getrgb(INK)
    if first < count:
        old = _widened((owners != raster.NOTHING) & (owners < first), 1) & (owners < first)
        pixels[old] += PALENESS * (paper - pixels[old])
        pixels[_widened(raster.borders(owners >= first), 3)] = ImageColor.getrgb(NEW)
    image = Image.fromarray(pixels.astype(np.uint8)).reduce(FINENESS)
    return _in_few_colours(image), owners


def _in_few_colours(image: Image.Image) -> Image.Image:
    """A third of the size in either format."""
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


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
    depth = ndimage.distance_transform_edt(np.pad(shown[::stride, ::stride], 1))[1:-1, 1:-1]
    order = np.argsort(-depth, axis=None, kind="stable")[: max(1, int((depth > 0).sum())) : 7][:40]
    return list(np.column_stack(np.unravel_index(order, depth.shape)[::-1]) * float(stride))


def _add_inset(drawing: Drawing, castle: Castle, first: int, outlines: Floats) -> None:
    size = raster.span(outlines)
    scale = min(np.array(INSET if size[1] > size[0] else (24.0, 18.0)) / size)
    width, height = size * scale + 2
    camera = _camera(outlines, scale, width, height)
    cards, poses = castle.cards[: len(outlines)], castle.poses[: len(outlines)]
    blank = np.full((*camera.size[::-1], 3), 255, np.float32)
    pixels, owners = raster.paint(castle.stock, cards, poses, camera, blank)
    pixels[owners != raster.NOTHING] = ImageColor.getrgb(FAINT)
    pixels[owners >= first] = ImageColor.getrgb(NEW)
    pixels[raster.borders(owners)] *= 0.6
    x, image = drawing.width - width - 1, Image.fromarray(pixels.astype(np.uint8)).reduce(FINENESS)
    drawing.box(x, 1, width, height, WHITE, FAINT)
    drawing.marks.append(Picture(x + 0.2, 1.2, width - 0.4, height - 0.4, image))
