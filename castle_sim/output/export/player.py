"""Cards, or a run, as a picture in a report that a browser turns into a 3D player."""

from collections.abc import Iterator, Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses
from castle_sim.output.export.compact_gltf import compact_glb
from castle_sim.output.subjects import PlacedCards
from castle_sim.report.document import Graphic, Model3D
from castle_sim.report.raster import corners
from castle_sim.report.sketch import sketch
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Cause

SMALLEST_RADIUS = 0.1  # m, of what the camera takes in.
FOLLOWED_BEYOND = 0.25  # m: the camera goes with a table that travels farther.
RUINS_IN_VIEW = 0.8  # The share of the fallen cards that the camera takes in. A few always skate far away.


def player(
    subject: Replay | PlacedCards, title: str = "", caption: str = "", marked: Sequence[int] = ()
) -> Graphic:
    """A replay can be played, and turns red where a fall begins. Cards that are `marked` are always red."""
    reddened = dict.fromkeys(marked, 0.0)
    if isinstance(subject, Replay):
        times, frames, table = subject.times, subject.poses, subject.table
        reddened |= dict(_origins(subject))
    else:
        times, frames, table = np.zeros(1), subject.poses[None], Poses.at((0, 0, 0))[None]
    stock, cards = subject.stock, subject.cards
    start, end = (corners(stock, cards, frames[index]).reshape(-1, 3) for index in (0, -1))
    centre, radius = _framing(start, end)
    longest = max(max(stock.size(card.kind)) for card in cards)
    reach = np.linalg.norm(frames.position[..., :2], axis=-1).max() + longest
    model = Model3D(
        compact_glb(stock, cards, times, frames, table),
        centre.tolist(),
        radius,
        table_radius=max(float(reach), float(np.hypot(*centre[:2])) + 1.3 * radius),
        is_followed=bool(np.abs(table.position).max() > FOLLOWED_BEYOND),
        duration_s=float(times[-1]),
        marked=[(int(card), float(time)) for card, time in reddened.items()],
    )
    return Graphic(
        sketch(stock, cards, frames[0], reddened), title or "The castle", title, caption, model=model
    )


def _origins(replay: Replay) -> Iterator[tuple[int, float]]:
    """The cards at which each castle's fall began, and when. An older file knows only which dropped."""
    for castle in replay.result["castles"]:
        if (fall := castle["collapse"] or castle["first_fall"]) and fall.get("cause") != Cause.SLID:
            began = fall["time_s"] if fall.get("origin_time_s") is None else fall["origin_time_s"]
            yield from ((card, began) for card in fall.get("origin_cards") or [fall["card"]])


def _framing(start: Floats, end: Floats) -> tuple[Floats, float]:
    """A sphere round the castle as it stood, and round most of what it became."""
    centre = (start.min(axis=0) + start.max(axis=0)) / 2
    standing, fallen = (np.linalg.norm(points - centre, axis=1) for points in (start, end))
    radius = max(1.1 * standing.max(), np.quantile(fallen, RUINS_IN_VIEW), SMALLEST_RADIUS)
    return centre, float(radius)
