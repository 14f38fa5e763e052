"""The back of every card: linked circles, tone on tone, round a crest."""

from PIL import Image

from castle_sim.cards.art import motifs
from castle_sim.cards.art.canvas import CardCanvas, centred, shade

PAPER = (226, 208, 174)
DYE = (168, 112, 78)
PITCH = 11.0


def paint_back(canvas: CardCanvas) -> Image.Image:
    """Symmetrical from left to right, so that it reads the same from either side."""
    x, y, pattern = canvas.width / 2, canvas.height / 2, shade(PAPER, -0.11)
    canvas.fill(PAPER)
    for down in centred(y, y + PITCH, PITCH):
        for across in centred(x, x + PITCH, PITCH):
            for shift in (0, PITCH / 2):
                canvas.ring(across + shift, down + shift, PITCH / 2 + 0.2, 0.4, pattern)
                canvas.disc(across + shift, down + shift, 0.55, pattern)
    canvas.frame(0, 4.2, PAPER)
    canvas.frame(2.4, 0.6, DYE)
    canvas.frame(3.6, 0.25, DYE)
    radius = min(11.0, x / 2, y / 2)
    canvas.disc(x, y, radius, PAPER)
    canvas.ring(x, y, radius * 0.9, radius * 0.08, DYE)
    motifs.blossom(canvas, x, y, radius * 0.7, DYE, PAPER)
    return canvas.finish()
