"""Where a Karigoya may be stood on the heap, and where it is best stood. It all shows from above."""

import math
from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Floor, Point, Tent
from castle_sim.games.moves import Stand
from castle_sim.units import MM

ON_THE_HEAP = 0.75  # The share of its floor that must have Heki under it.
FAR_ENOUGH = 2.0  # Times the room that two floors need. Any farther apart is no better.
RIM = 0.3  # What a step towards the rim is worth, beside a step away from the nearest Karigoya,
DEPTH = 60.0  # and what a step up the heap costs: each Heki beneath is one more that can shift or rock.
JITTER = 3 * MM  # Of chance in a choice, so that a spot on which one fell is not tried for ever.
TURNS = np.arange(12) * math.pi / 12

_RING = np.column_stack([np.cos(TURNS * 2), np.sin(TURNS * 2)])
_SAMPLES = np.concatenate([_RING, _RING[::3] / 2])  # Over a disc of radius 1.


def karigoya_parts(stand: Stand, number: int) -> tuple[Floor, Tent]:
    x, y = stand.at
    label = f"Karigoya {number}"
    return (
        Floor(Kind.SMALL_YANEGAE, (x, y), stand.turn, label=label),
        Tent(at=(x, y), turn=stand.turn, values=(4, 4), label=label),
    )


def spot_refusal(heap: Castle, at: Point) -> str | None:
    """Why a Karigoya may not be stood at a place. It may leave the heap only if that has no room for it."""
    taken = _taken(heap)
    if (gap := _gaps(np.array([at]), taken)[0]) < _room(heap):
        return (
            f"That is {gap / MM:.0f} mm from the middle of another Karigoya: "
            f"leave at least {math.ceil(_room(heap) / MM)} mm, so that they do not touch."
        )
    if _beneath(heap, np.array([at]))[0][0] < ON_THE_HEAP <= _beneath(heap, _spots(heap, taken))[0].max():
        return f"A Karigoya stands on the heap: at least {ON_THE_HEAP:.0%} of its floor must lie on Heki."
    return None


def good_stands(heap: Castle, count: int, rng: np.random.Generator, jitter: float = JITTER) -> list[Stand]:
    """Far apart, where the heap is thin, each turned so that its walls would fall towards no other."""
    taken, middle = _taken(heap), _middle(heap)
    for _ in range(count):
        spots = _spots(heap, taken)
        covered, depth = _beneath(heap, spots)
        worth = (
            np.minimum(_gaps(spots, taken), FAR_ENOUGH * _room(heap))
            + RIM * np.linalg.norm(spots - middle, axis=1)
            - DEPTH * depth
            + jitter * rng.standard_normal(len(spots))
        )
        taken = np.vstack([taken, spots[np.lexsort((worth, np.minimum(covered, ON_THE_HEAP)))[-1]]])
    places = taken[len(taken) - count :].tolist()
    return [Stand((x, y), _safest_turn((x, y), taken, middle)) for x, y in places]


def _safest_turn(at: Sequence[float], karigoya: Floats, middle: Floats) -> float:
    """A tent falls along its floor. With no neighbour to go by, that is towards the middle and the rim."""
    ahead = np.column_stack([np.cos(TURNS), np.sin(TURNS)])
    towards = karigoya - at
    distances = np.linalg.norm(towards, axis=1)
    towards, distances = towards[distances > 0], distances[distances > 0]
    if len(towards) < 2:
        return float(TURNS[np.abs(ahead @ (middle - at)).argmax()])
    return float(TURNS[((ahead @ towards.T / distances) ** 4 / distances**4).sum(axis=1).argmin()])


def _room(heap: Castle) -> float:
    """Floors whose middles are this far apart do not touch, however they are turned."""
    return math.hypot(*heap.stock.size(Kind.SMALL_YANEGAE))


def _taken(heap: Castle) -> Floats:
    return heap.poses.position[[card.id for card in heap.cards if card.kind is Kind.SMALL_YANEGAE], :2]


def _loose(heap: Castle) -> list[int]:
    return [card.id for card in heap.cards if card.loose]


def _middle(heap: Castle) -> Floats:
    places = heap.poses.position[_loose(heap), :2]
    return np.asarray((places.min(axis=0) + places.max(axis=0)) / 2)


def _gaps(spots: Floats, taken: Floats) -> Floats:
    return np.asarray(np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1, initial=math.inf))


def _spots(heap: Castle, taken: Floats) -> Floats:
    """Free places over the Heki, and a ring round each Karigoya, of which some are always free."""
    length = heap.stock.size(Kind.HEKI)[0]
    along = np.array([(0.0, 0.0, 0.0), (-length / 5, 0.0, 0.0), (length / 5, 0.0, 0.0)])
    over = heap.poses[_loose(heap)][:, None].apply(along)[..., :2].reshape(-1, 2)
    spots = np.concatenate([over, (taken[:, None] + 1.2 * _room(heap) * _RING).reshape(-1, 2)])
    return spots[_gaps(spots, taken) >= _room(heap)]


def _beneath(heap: Castle, spots: Floats) -> tuple[Floats, Floats]:
    """For a floor at each spot, the share of it that has Heki under it, and the height of the highest."""
    poses, half = heap.poses[_loose(heap)], np.array(heap.stock.size(Kind.HEKI)) / 2
    samples = spots[:, None] + _SAMPLES * _room(heap) * 0.35
    tops = np.zeros(samples.shape[:2])
    for position, rotation in zip(poses.position, poses.rotation, strict=True):
        local = (samples - position[:2]) @ rotation[:2, :2]
        height = position[2] + local @ rotation[2, :2] + heap.stock.thickness / 2
        tops = np.where((np.abs(local) <= half).all(axis=2), np.maximum(tops, height), tops)
    return (tops > 0).mean(axis=1), tops.max(axis=1)
