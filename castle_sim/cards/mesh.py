"""A card as a watertight triangle mesh, made from the same shape that collides.

The plate, tabs and cut-outs are all boxes along the card's axes. Their sides cut space into a grid of
cells, each solid or empty, so any overlap comes out right; the mesh is the boundary between the two.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.poses import cross
from castle_sim.cards.shapes import Shape

if TYPE_CHECKING:
    import trimesh

DIVISIONS = 10  # Enough for a bent card to look smooth.
SAME_PLANE = 1e-7  # Metres. Sides closer than this are one, since mesh tools would merge their vertices.
WELD = 1e-6  # Metres. Half the width of the post that joins two cells which meet only along an edge.

CellPlanes: TypeAlias = list[Floats]  # For each axis, the planes between cells.


def shape_mesh(shape: Shape, divisions: int = 0) -> "trimesh.Trimesh":
    """A new watertight mesh of a card's `triangles`."""
    import trimesh  # It takes half a second, so whatever needs only the triangles does without it.

    vertices, faces = _divided(shape, divisions)
    return trimesh.Trimesh(vertices.copy(), faces.copy(), process=False)


def triangles(shape: Shape, divisions: int = 0) -> tuple[Floats, Floats]:
    """Corners (n, 3, 3) and normals (n, 3) of a card at rest, in metres, with its Simegu and their cut-outs.

    With `divisions`, no edge is longer than the card's length over that, so that they can follow a bend.
    """
    vertices, faces = _divided(shape, divisions)
    corners = vertices[faces]
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return corners, normals / np.linalg.norm(normals, axis=1, keepdims=True)


@lru_cache(maxsize=64)
def _divided(shape: Shape, divisions: int) -> tuple[Floats, Ints]:
    """Every edge that is too long is halved, and no other, so two triangles never disagree about theirs."""
    vertices, faces = _surface(shape)
    if not divisions:
        return vertices, faces
    corners, longest = vertices[faces], 2 * shape.half_box.max() / divisions
    done = []
    while len(corners):
        lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        is_long = lengths.max(axis=1) > longest
        done.append(corners[~is_long])
        from_longest = (lengths[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        start, end, apex = np.take_along_axis(corners[is_long], from_longest[..., None], 1).swapaxes(0, 1)
        middle = (start + end) / 2
        corners = np.hstack([start, middle, apex, middle, end, apex]).reshape(-1, 3, 3)
    vertices, faces = np.unique(np.concatenate(done).reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, faces.reshape(-1, 3)


@lru_cache(maxsize=64)
def _surface(shape: Shape) -> tuple[Floats, Ints]:
    if shape.folds:
        return _prism(shape)
    plate, holes, tabs = _boxes(shape)
    grid, solid = _cells(plate, holes, tabs)
    if len(welds := _welds(grid, solid)):
        grid, solid = _cells(plate, holes, np.concatenate([tabs, welds]))
    return _triangulate(np.array(list(_boundary(solid))), grid)


def _prism(shape: Shape) -> tuple[Floats, Ints]:
    """A folded card. At each edge and fold is a ring of four corners, and the folds are mitred."""
    panels, (halves, lengths), half = shape.rectangles, shape.half_sizes.T, shape.thickness / 2
    along, normals = panels.rotation[:, :, 0], panels.rotation[:, :, 2]
    ends = panels.position + (halves - half)[:, None] * along  # Panels overlap by a thickness.
    ends[-1] += half * along[-1]
    ends = np.vstack([panels.position[0] - halves[0] * along[0], ends])
    before, after = np.vstack([normals[0], normals]), np.vstack([normals, normals[-1]])
    up = half * (before + after) / (1 + (before * after).sum(axis=1, keepdims=True))
    aside = np.array([0.0, lengths[0], 0.0])
    rings = np.stack([ends - up - aside, ends - up + aside, ends + up + aside, ends + up - aside], axis=1)
    last = 4 * len(panels)
    quads = [(3, 2, 1, 0), (last, last + 1, last + 2, last + 3)]
    for corner in range(last):
        beside = corner - corner % 4 + (corner + 1) % 4
        quads.append((corner, beside, beside + 4, corner + 4))
    return rings.reshape(-1, 3), np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _boxes(shape: Shape) -> tuple[Floats, Floats, Floats]:
    """The plate, the cut-outs and the tabs, each as (n, 2, 3) lowest and highest corners."""
    reach = np.einsum("nij,nj->ni", np.abs(shape.rectangles.rotation), shape.half_extents)
    boxes = np.stack([shape.rectangles.position - reach, shape.rectangles.position + reach], axis=1)
    plate, tabs = boxes[:1], boxes[1:]
    tabs[:, 0, 2] = plate[0, 0, 2]  # A tab keeps its root, even in another's cut-out.
    holes = np.repeat(plate, len(shape.cut_outs), axis=0)
    holes[:, :, 0], holes[:, :, 1] = shape.cut_outs[:, :2], shape.cut_outs[:, 2:]
    return plate, holes, tabs


def _cells(plate: Floats, holes: Floats, tabs: Floats) -> tuple[CellPlanes, Bools]:
    sides = np.sort(np.concatenate([plate, holes, tabs]).reshape(-1, 3), axis=0)
    grid = [planes[np.diff(planes, prepend=-np.inf) > SAME_PLANE] for planes in sides.T]
    solid = np.zeros([len(planes) - 1 for planes in grid], bool)
    for boxes, is_solid in ((plate, True), (holes, False), (tabs, True)):
        for box in boxes:
            spans = (
                np.searchsorted(planes, ends, "right") - 1 for planes, ends in zip(grid, box.T, strict=True)
            )
            solid[tuple(slice(*span) for span in spans)] = is_solid
    return grid, solid


def _welds(grid: CellPlanes, solid: Bools) -> Floats:
    """Tiny posts where solid cells touch corner to corner, which would leave four faces on one edge."""
    first, across, beside, opposite = solid[:-1, :-1], solid[1:, :-1], solid[:-1, 1:], solid[1:, 1:]
    x, y, z = np.nonzero((first == opposite) & (across == beside) & (first != across))
    low = np.column_stack([grid[0][x + 1] - WELD, grid[1][y + 1] - WELD, np.full(len(z), grid[2][0])])
    high = np.column_stack([grid[0][x + 1] + WELD, grid[1][y + 1] + WELD, grid[2][z + 1]])
    return np.stack([low, high], axis=1)


def _boundary(solid: Bools) -> Iterator[Ints]:
    """Rectangles that cover the surface: (4, 3) grid corners, anticlockwise as seen from outside."""
    for axis in range(3):
        cells = solid.transpose(np.roll(np.arange(3), -axis)).astype(int)
        outward = -np.diff(cells, axis=0, prepend=0, append=0)
        for plane, facing in np.ndindex(len(outward), 2):
            sign = 1 if facing else -1
            for u0, u1, v0, v1 in _rectangles(outward[plane] == sign):
                corners = [(plane, u0, v0), (plane, u1, v0), (plane, u1, v1), (plane, u0, v1)]
                yield np.roll(corners[::sign], axis, axis=1)


def _rectangles(uncovered: Bools) -> Iterator[tuple[int, int, int, int]]:
    """Cover the marked cells greedily, to keep the triangles few. Clears them as it goes."""
    while uncovered.any():
        u0, v0 = np.argwhere(uncovered)[0]
        v1 = v0 + np.logical_and.accumulate(uncovered[u0, v0:]).sum()
        u1 = u0 + np.logical_and.accumulate(uncovered[u0:, v0:v1].all(axis=1)).sum()
        uncovered[u0:u1, v0:v1] = False
        yield u0, u1, v0, v1


def _triangulate(rectangles: Ints, grid: CellPlanes) -> tuple[Floats, Ints]:
    corners = np.unique(rectangles.reshape(-1, 3), axis=0)
    faces = [
        face for rectangle in rectangles for face in _clip_corners(_outline(rectangle, corners), corners)
    ]
    vertices = np.column_stack([planes[index] for planes, index in zip(grid, corners.T, strict=True)])
    return vertices, np.array(faces)


def _outline(rectangle: Ints, corners: Ints) -> list[int]:
    """Every vertex round a rectangle, in order. Its neighbours' corners count, or there would be cracks."""
    outline: list[int] = []
    for start, end in zip(rectangle, np.roll(rectangle, -1, axis=0), strict=True):
        is_on_side = (corners >= np.minimum(start, end)) & (corners <= np.maximum(start, end))
        side = np.flatnonzero(is_on_side.all(axis=1))
        outline += side[np.argsort(corners[side] @ (end - start))][:-1].tolist()
    return outline


def _clip_corners(outline: list[int], corners: Ints) -> Iterator[list[int]]:
    """Triangles, none of them flat, that fill a convex outline with straight runs in it."""

    def has_area(vertices: list[int]) -> bool:
        spokes = corners[vertices] - corners[vertices[0]]
        return bool(cross(spokes[1], spokes).any())

    while len(outline) > 3:
        if has_area(outline[:3]) and has_area(rest := outline[:1] + outline[2:]):
            yield outline[:3]
            outline = rest
        outline = outline[1:] + outline[:1]
    yield outline
