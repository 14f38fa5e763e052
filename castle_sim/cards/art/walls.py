"""The four Heki, which are a keep's storeys from the ground up. Each is painted as it stands."""

from itertools import pairwise

import numpy as np
from PIL import Image

from castle_sim.arrays import Floats
from castle_sim.cards.art import motifs
from castle_sim.cards.art.canvas import (
    Bounds,
    CardCanvas,
    Colour,
    centred,
    mirrored,
    rounded,
    shade,
    spaced,
    thin,
)
from castle_sim.cards.art.motifs import GOLD, INDIGO, INK, PINE, PLASTER, SLATE, TIMBER, VERDIGRIS, VERMILION
from castle_sim.errors import InputError

EAVES = 12.0  # From the top of the card, like the next.
CREST = 31.0
STONES = ((172, 166, 152), (150, 148, 142), (186, 174, 150), (138, 140, 138), (164, 152, 132))
CEDAR = (150, 104, 62)


def paint_wall(canvas: CardCanvas, value: int) -> Image.Image:
    if not 1 <= value <= 4:
        raise InputError(f"A Heki's value is {value}; it must be 1 to 4.")
    storey, colour = ((_rampart, PINE), (_timber, VERMILION), (_plaster, INDIGO), (_gilded, INK))[value - 1]
    storey(canvas)
    lettering = shade(GOLD, 0.25) if colour is INK else PLASTER
    motifs.medallion(canvas, canvas.width / 2, CREST, 11, colour)
    motifs.kanji(canvas, canvas.width / 2, CREST, 7.3, value, lettering)
    for x in (7, canvas.width - 7):
        motifs.medallion(canvas, x, 7, 5.2, colour)
        canvas.text(x, 7, str(value), 8, lettering)
    return canvas.finish()


def _rampart(canvas: CardCanvas) -> None:
    canvas.fill((62, 62, 56))
    courses = np.linspace(0, 1, round(canvas.height / 9.5)) ** 1.2 * (canvas.height - EAVES + 4) + EAVES - 2
    knots = np.array(spaced(-12, canvas.width + 12, 8))
    seams = [y + canvas.random.uniform(-1.5, 1.5, len(knots)) for y in courses]
    for upper, lower in pairwise(seams):
        size = float(np.mean(lower - upper))
        joints = np.cumsum(canvas.random.uniform(0.9, 1.7, len(knots) * 2) * size) - 2 * size
        leans = canvas.random.uniform(-1.3, 1.3, len(joints))
        for left in np.flatnonzero(joints[:-1] < canvas.width + 2):
            ends, lean = joints[left : left + 2], leans[left : left + 2]
            top, bottom = (np.linspace(x0, x1, 3) for x0, x1 in (ends + lean, (ends - lean)[::-1]))
            heights = np.concatenate([np.interp(top, knots, upper), np.interp(bottom, knots, lower)])
            _stone(canvas, np.column_stack([np.concatenate([top, bottom]), heights]))
    canvas.fade((0, canvas.height - 26, canvas.width, canvas.height), (52, 78, 36), 0, 0.42)
    _gate(canvas, canvas.width / 2, canvas.height - 31)
    motifs.eaves(canvas, EAVES, SLATE, PLASTER)


def _stone(canvas: CardCanvas, corners: Floats) -> None:
    middle = corners.mean(axis=0)
    outline = rounded(corners - middle, closed=True, cut=0.2, times=2)
    colour = canvas.vary(STONES[canvas.random.integers(len(STONES))], 0.08)
    canvas.polygon(middle + outline * 0.96, shade(colour, -0.28))
    canvas.polygon(middle + outline * 0.89 - (0.2, 0.3), shade(colour, 0.22))
    canvas.polygon(middle + outline * 0.84 - (0, 0.05), colour)
    canvas.polygon(np.vstack([middle + outline[6:17] * 0.84, middle + outline[2] * 0.2]), thin(INK, 0.07))
    for x, y in middle + outline[::3] * canvas.random.uniform(0.1, 0.75, (len(outline[::3]), 1)):
        canvas.disc(x, y, 0.17, shade(colour, -0.22))


def _gate(canvas: CardCanvas, x: float, top: float) -> None:
    foot = canvas.height
    canvas.box((x - 15.6, top, x + 16, foot), thin(INK, 0.6))
    for left, right in pairwise(spaced(x - 12, x + 12, 3)):
        canvas.box((left + 0.12, top, right - 0.12, foot), canvas.vary(CEDAR, 0.1))
    for y in (top + 9, top + 17.5, top + 26):
        canvas.box((x - 12, y - 1, x + 12, y + 1), (52, 50, 52))
        for stud in spaced(x - 10.5, x + 10.5, 3):
            canvas.disc(stud, y, 0.55, GOLD)
    canvas.box((x - 0.3, top, x + 0.3, foot), INK)
    canvas.fade((x - 12, top + 3, x + 12, top + 9), INK, 0.55, 0)
    for side in (-1, 1):
        canvas.ring(x + 2.6 * side, top + 13.4, 1.5, 0.45, INK)
        _beam(canvas, (x + 13.3 * side - 1.8, top, x + 13.3 * side + 1.8, foot), TIMBER)
    _beam(canvas, (x - 18.5, top - 1, x + 18.5, top + 3.4), TIMBER)
    for offset in (-13.3, 0, 13.3):
        motifs.blossom(canvas, x + offset, top + 1.2, 1.6, GOLD, TIMBER)


def _timber(canvas: CardCanvas) -> None:
    width, sill = canvas.width, canvas.height - 29
    canvas.fill((58, 66, 80))
    _namako(canvas, sill, 10.4)
    for top, bottom in pairwise(spaced(EAVES, sill, 3.6)):
        canvas.box((0, top, width, bottom + 0.1), canvas.vary((60, 46, 40), 0.06))
        canvas.box((0, top, width, top + 0.6), thin(INK, 0.7))
        canvas.box((0, bottom - 0.3, width, bottom), thin(CEDAR, 0.4))
    for x in spaced(0.6, width - 0.6, 10):
        _beam(canvas, (x - 0.6, EAVES, x + 0.6, sill), shade(TIMBER, -0.15))
    for x in (width / 2 - 20.3, width / 2 + 20.3):
        _lantern(canvas, x, sill - 16)
    _beam(canvas, (0, sill - 2.4, width, sill + 1), CEDAR)
    _beam(canvas, (0, canvas.height - 2.4, width, canvas.height), STONES[1])
    motifs.eaves(canvas, EAVES, SLATE, PLASTER)


def _namako(canvas: CardCanvas, top: float, pitch: float) -> None:
    """Dark tiles laid on the diagonal, with raised joints of white plaster."""
    drop = canvas.height - top
    starts = centred(canvas.width / 2, canvas.width / 2 + drop, pitch)
    for lower, width, colour in ((0.45, 2.0, INK), (0, 1.7, shade(PLASTER, -0.2)), (-0.2, 1.1, PLASTER)):
        for x in starts:
            for side in (-1, 1):
                canvas.line([(x, top + lower), (x + side * drop, top + drop + lower)], width, colour)
    canvas.fade((0, top, canvas.width, top + 5), INK, 0.45, 0)


def _lantern(canvas: CardCanvas, x: float, y: float) -> None:
    for radius in spaced(5, 11, 0.75):
        canvas.disc(x, y, radius, thin((255, 170, 70), 0.035))
    canvas.line([(x, EAVES), (x, y)], 0.3, CEDAR)
    canvas.box((x - 2.1, y - 6.3, x + 2.1, y + 6.3), INK)
    canvas.box((x - 4, y - 5.3, x + 4, y + 5.3), (240, 190, 110), radius=3.4)
    canvas.box((x - 2.9, y - 4.9, x + 2.9, y + 4.9), (255, 228, 168), radius=2.7)
    for rib in spaced(y - 3.6, y + 3.6, 1.2):
        canvas.box((x - 3.6, rib - 0.08, x + 3.6, rib + 0.08), thin(CEDAR, 0.4))
    motifs.blossom(canvas, x, y, 2.4, VERMILION, (255, 228, 168))


def _plaster(canvas: CardCanvas) -> None:
    width, foot, middle = canvas.width, canvas.height, canvas.width / 2
    canvas.fill(PLASTER)
    canvas.fade((0, foot - 30, width, foot), (150, 140, 120), 0, 0.25)
    for y in (foot - 40.5, foot - 21):
        _beam(canvas, (0, y - 0.9, width, y + 0.9), shade(PLASTER, -0.04))
    for x in centred(middle, middle - 18, 18):
        _lattice(canvas, (x - 6, foot - 36, x + 6, foot - 25))
    _loopholes(canvas, middle, foot - 14.5)
    for left, right in pairwise(spaced(0, width, 3.9)):
        _beam(canvas, (left, foot - 7, right, foot), canvas.vary((52, 50, 56), 0.06))
    _beam(canvas, (0, foot - 8, width, foot - 6.4), shade(TIMBER, -0.2))
    motifs.eaves(canvas, EAVES, SLATE, PLASTER)
    slope = rounded([(0, 9), (8, 18), (17, 30), (24, 37), (middle + 1, 39)])
    _gable(canvas, mirrored(slope, middle), PLASTER, SLATE, PLASTER)


def _lattice(canvas: CardCanvas, box: Bounds) -> None:
    left, top, right, bottom = box
    canvas.box((left - 0.8, top - 0.8, right + 0.8, bottom + 0.8), TIMBER)
    canvas.box(box, INK)
    for x in spaced(left, right, 2.4)[1:-1]:
        _beam(canvas, (x - 0.55, top, x + 0.55, bottom), shade(PLASTER, -0.06))
    canvas.fade((left, top, right, top + 3), INK, 0.5, 0)


def _loopholes(canvas: CardCanvas, x: float, y: float) -> None:
    """A circle, a triangle and a square, each set deep in the wall."""
    for size, colour in ((3.5, shade(PLASTER, -0.28)), (3.0, shade(PLASTER, -0.13)), (2.0, INK)):
        canvas.disc(x - 18, y, size, colour)
        canvas.polygon(np.array([(0, -1.4), (1.25, 0.72), (-1.25, 0.72)]) * size + (x, y + 0.8), colour)
        canvas.box((x + 18 - 0.9 * size, y - 0.9 * size, x + 18 + 0.9 * size, y + 0.9 * size), colour)


def _gable(canvas: CardCanvas, verge: Floats, wall: Colour, tile: Colour, trim: Colour) -> None:
    """A dormer roof seen end on. `verge` is its top edge, from left to right."""
    canvas.polygon(verge + np.array([0, 2]), wall)
    for reach in (4.6, 5.4, 6.2):
        canvas.polygon(np.vstack([verge, verge[::-1] + np.array([0, reach])]), thin(INK, 0.09))
    layers = ((2.3, 2.6, shade(trim, -0.4)), (2.0, 2.3, trim))
    for lower, width, colour in (*layers, (0, 3.0, shade(tile, -0.45)), (-0.5, 1.6, tile)):
        canvas.line(verge + np.array([0, lower]), width, colour)
    lengths = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(verge, axis=0).T))])
    for along in spaced(0, lengths[-1], 2.6):
        x, y = (float(np.interp(along, lengths, part)) for part in verge.T)
        canvas.disc(x, y + 0.2, 0.95, shade(tile, 0.35))
        canvas.disc(x, y + 0.2, 0.5, shade(tile, -0.3))
    x, y = verge[len(verge) // 2]
    canvas.disc(x, y - 1, 2.7, shade(tile, -0.5))
    motifs.blossom(canvas, x, y - 1, 2.2, GOLD, shade(tile, -0.5))


def _gilded(canvas: CardCanvas) -> None:
    width, foot, middle = canvas.width, canvas.height, canvas.width / 2
    motifs.gold_leaf(canvas, (0, 0, width, foot), 7.75)
    _bell_window(canvas, middle, foot - 40)
    for x in (1.7, width - 1.7):
        _beam(canvas, (x - 1.7, 0, x + 1.7, foot), INK)
    _beam(canvas, (0, foot - 44.5, width, foot - 42.3), INK)
    for x in (middle - 20.5, middle + 20.5):
        motifs.blossom(canvas, x, foot - 29, 4.2, shade(GOLD, -0.3), GOLD)
    for x in (1.7, middle - 15, middle + 15, width - 1.7):
        motifs.blossom(canvas, x, foot - 43.4, 1.05, GOLD, INK)
    for x in spaced(5, width - 5, 10.4):
        _beam(canvas, (x - 0.9, foot - 12.5, x + 0.9, foot), shade(VERMILION, -0.12))
    for y in (foot - 12.5, foot - 7.5):
        _beam(canvas, (0, y - 0.9, width, y + 0.9), VERMILION)
    for x in spaced(5, width - 5, 10.4):
        canvas.disc(x, foot - 7.5, 0.6, shade(GOLD, 0.3))
    _beam(canvas, (0, foot - 3, width, foot), INK)
    motifs.eaves(canvas, EAVES, VERDIGRIS, GOLD)
    wave = rounded([(0, 12.5), (8, 12.5), (15, 19), (21, 25), (28, 25.5), (middle + 1, 24)])
    _gable(canvas, mirrored(wave, middle), shade(VERMILION, -0.15), VERDIGRIS, shade(GOLD, 0.2))


def _bell_window(canvas: CardCanvas, x: float, top: float) -> None:
    """A katōmado: a cusped arch over flaring sides, closed by a paper screen."""
    peak = rounded([(0, 0), (1.5, 2.2), (5, 2), (6, 4.6)])
    shoulder = rounded([(6, 4.6), (9, 4.6), (9.8, 8)])
    side = rounded([(9.8, 8), (11.4, 10), (11, 19), (14, 27)])
    half = np.concatenate([peak, shoulder, side]) + np.array([0, top + 1.5])
    outline = mirrored(half, x)
    canvas.polygon(outline, (255, 246, 220))
    for bar in centred(0, 8, 2.7):
        start = top + 1.5 + float(np.interp(abs(bar), *np.concatenate([peak, shoulder]).T))
        canvas.line([(x + bar, start), (x + bar, half[-1, 1])], 0.35, TIMBER)
    for y in spaced(top + 10, half[-1, 1], 4.6):
        canvas.line([(x - 10.6, y), (x + 10.6, y)], 0.35, TIMBER)
    canvas.line(outline, 2.7, shade(GOLD, -0.35))
    canvas.line(outline, 1.9, INK)


def _beam(canvas: CardCanvas, box: Bounds, colour: Colour) -> None:
    """A timber, lit from the top left."""
    left, top, right, bottom = box
    canvas.box((left, top, right + 0.3, bottom + 0.5), thin(INK, 0.25))
    canvas.box(box, shade(colour, 0.18))
    canvas.box((left + 0.25, top + 0.3, right, bottom), colour)
