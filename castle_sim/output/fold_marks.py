"""A card's folds as a builder meets them: lines across its face, and the angle between two panels."""

import math
from collections.abc import Callable

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.folds import Fold
from castle_sim.cards.stock import CardSpec
from castle_sim.report.diagram import DASHES, WHITE, Diagram, Polyline
from castle_sim.units import DEG

TOWARDS, AWAY = DASHES, (3.5, 1.2)  # The dashes of a fold, as it is made with the card face up.
WIDTH, HALO = 0.25, 0.53  # The halo shows a line against dark art.


def opening(fold: Fold) -> str:
    """What a protractor reads between its two panels."""
    return f"{round((math.pi - abs(fold.angle)) / DEG, 1):g}°"


def mark_folds(diagram: Diagram, spec: CardSpec, on_paper: Callable[[Floats], Floats], colour: str) -> None:
    """`on_paper` places points (n, 2), which are in metres from the middle of the unfolded card."""
    width, length = spec.size
    for fold in spec.folds:
        ends = on_paper(np.array([(fold.at - width / 2, way * length / 2) for way in (1, -1)]))
        diagram.line(ends, WHITE, HALO)
        diagram.marks.append(Polyline(ends, colour, WIDTH, dashes=TOWARDS if fold.angle > 0 else AWAY))
        places = [ends[0] + share * (ends[1] - ends[0]) for share in (0.15, 0.32, 0.5, 0.68, 0.85)]
        diagram.tag(places, opening(fold), colour, WHITE)
