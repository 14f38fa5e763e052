"""The solver's state: arrays of records with named fields, all allocated by Python.

Records keep what one contact or body needs on the same cache lines, and pass to kernels as one pointer.
Body 0 is the table. A body's frame is its principal frame, and matrices hold one axis a row.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from castle_sim.physics.native.lanes import WIDTH

Record: TypeAlias = Any
Array: TypeAlias = Any

GROUND = 0
CACHE_LINE = 64
BLOCKS_PER_BODY = 6  # Room for the factors of every island at once, so that they can be reused.

# What a kernel returns.
DONE, DIVERGED, PAIRS_FULL, CONTACTS_FULL, BLOCKS_FULL = range(5)
# The features that a contact joins. `a` and `b` are the bodies of its pair.
VERTEX_OF_A, VERTEX_OF_B, EDGES, ON_TABLE, GRIP = range(5)
# The bits of a contact's regime. A change of regime changes the Hessian.
PRESSED, PRESSED_HARD, STUCK, SLIPPING = 1, 2, 4, 8

_REAL, _INDEX, _COUNTER, _FLAG = "f8", "u4", "i8", "?"
_VEC, _AXES, _VEC6 = ("f8", (3,)), ("f8", (3, 3)), ("f8", (WIDTH,))


def _record(pad_to: int = 8, **fields: Any) -> np.dtype:
    packed = np.dtype(list(fields.items()), align=True)
    spec = {"names": list(fields), "formats": [packed[name] for name in fields]}
    return np.dtype({**spec, "itemsize": -(-packed.itemsize // pad_to) * pad_to}, align=True)  # type: ignore[call-overload]


BODY = _record(
    CACHE_LINE,
    velocity=_VEC6,  # The current estimate for the end of this step.
    last_velocity=_VEC6,
    residual=_VEC6,  # Momentum that the forces do not account for.
    direction=_VEC6,  # Of the Newton step; zero outside the island being solved.
    position=_VEC,
    mass=_REAL,
    inertia=_AXES,  # In the support's frame.
    axes=_AXES,
    quaternion=("f8", (4,)),  # x, y, z, w
    principal=_VEC,
    stiffness=_REAL,  # Of its contacts.
    thickness=_REAL,
    friction=_REAL,
    table_friction=_REAL,
    load_force=_VEC,  # The sums of its loads.
    load_torque=_VEC,
    load_levers=_AXES,  # For each of its axes: the forces, each times its point's distance along that axis.
    radius=_REAL,
    box_centre=_VEC,  # The bounding box, in the body's frame.
    box_half=_VEC,
    low=_VEC,  # The padded bounds that the pair list was made from.
    high=_VEC,
    slack=_REAL,  # How much farther it may move inside those bounds.
    travel=_REAL,  # How far any of its points moves in a step.
    island=_COUNTER,  # The last island that it was solved in.
    layout=_COUNTER,  # The ordering that its column belongs to; 0 for none, or an outdated one.
    factor_expiry=_COUNTER,  # The step from which the numbers in that column are outdated.
    tries=_INDEX,  # Newton steps in this solve.
    layout_size=_INDEX,
    layout_head=_INDEX,  # The first body eliminated.
    later=_INDEX,  # The bodies eliminated just after and just before it; GROUND ends the list.
    earlier=_INDEX,
    rank=_INDEX,
    slot=_INDEX,  # Its place in its island.
    first_block=_INDEX,  # Its column: the diagonal block, then one for each later neighbour.
    end_block=_INDEX,
    first_rectangle=_INDEX,
    end_rectangle=_INDEX,
    first_link=_INDEX,
    end_link=_INDEX,
    present=_FLAG,
    gripped=_FLAG,
    pushed=_FLAG,
)

RECTANGLE = _record(
    centre=_VEC,
    axes=_AXES,
    corners=("f8", (4, 3)),  # Anticlockwise from (-x, -y); edge k runs from corner k to the next.
    half=_VEC,  # Of the core that the sphere sweeps; the third is zero.
    rounding=_REAL,  # The radius of that sphere.
    radius=_REAL,
    local_centre=_VEC,
    local_axes=_AXES,
    rooted=_FLAG,
)

PAIR = _record(
    wrench=_VEC6,  # The impulse on `a`, about its centre.
    offset=_VEC,  # From the centre of `b` to that of `a`.
    slack=_REAL,  # How much farther they may move, one against the other, on this list of contacts.
    travel=_REAL,
    stiffness=_REAL,  # Of each of its contacts.
    hard_depth=_REAL,
    friction=_REAL,
    island=_COUNTER,
    a=_INDEX,
    b=_INDEX,  # The lower number, so the table is always `b`.
    first_contact=_INDEX,
    end_contact=_INDEX,
    end_room=_INDEX,
    loaded=_FLAG,
    near=_FLAG,
)

CONTACT = _record(
    normal=_VEC,  # Towards `a`.
    arm=_VEC,  # From the centre of `a`.
    gap=_REAL,
    depth=_REAL,  # At the end of the step.
    cap=_REAL,  # The most that friction can give.
    shear_stiffness=_REAL,
    preload=_VEC,  # Last step's friction, in this step's tangent plane.
    trial=_VEC,  # What friction would be with no cap.
    estimate=_VEC,  # Newton's own estimate of friction, as a fraction of the cap.
    shear=_VEC,  # The forces of the last finished step.
    push=_REAL,
    rectangle_a=_INDEX,  # For a grip, its hand.
    rectangle_b=_INDEX,
    feature="u1",
    corner_a="u1",
    corner_b="u1",
    regime="u1",
)

# A diagonal block's `side` is its body's part of the linear system: the right-hand side, then the solution.
SINGLE_BLOCK, DOUBLE_BLOCK = (
    _record(CACHE_LINE, rows=(real, (6, WIDTH)), side=(real, (WIDTH,)), body=_INDEX) for real in ("f4", "f8")
)

# One contact along a line search: its depth, and the square of its trial force, as polynomials.
PROBE = _record(
    depth=_REAL,
    depth_rate=_REAL,
    stiffness=_REAL,
    hard_depth=_REAL,
    trial_squared=_REAL,
    trial_rate=_REAL,
    rate_squared=_REAL,
    cap=_REAL,
    give=_REAL,
)

LINK = _record(pair=_INDEX, other=_INDEX)

# `body` is GROUND while the hand holds nothing.
HAND = _record(point=_VEC, target=_VEC, velocity=_VEC, stiffness=_REAL, cap=_REAL, body=_COUNTER)

SCENE = _record(
    CACHE_LINE,
    whole_step=_REAL,
    step=_REAL,  # Of the part of it being taken.
    parts_left=_COUNTER,
    passing_speed=_REAL,  # The fastest that any two near bodies move, one against the other.
    least_reach=_REAL,  # Widens every list of contacts, for a survey.
    grip_force=_REAL,
    bodies=_COUNTER,  # How much of each array is in use.
    pairs=_COUNTER,
    contacts=_COUNTER,
    blocks=_COUNTER,
    steps=_COUNTER,  # Running totals. The first three also serve as serial numbers.
    islands=_COUNTER,
    layouts=_COUNTER,
    factors=_COUNTER,
    unconverged=_COUNTER,
)


class State(NamedTuple):
    """Everything that the kernels read and write."""

    scene: Array  # One record.
    bodies: Array
    rectangles: Array
    pairs: Array
    links: Array  # Each body's pairs, body after body.
    contacts: Array
    blocks: Array
    scratch: Array  # One block.
    probes: Array
    hands: Array
    sweep_order: Array  # Bodies by the low x of their bounds.
    members: Array  # The bodies of the island being solved.
    island_pairs: Array  # The pairs that touch it.
    degrees: Array
    graph: Array  # Who is coupled to whom in that island, one row of bits for each member.


def allocate(dtype: Any, size: int, old: Array | None = None) -> Array:
    """A zeroed array that starts on a cache line, and begins with the rows of `old`."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    if old is not None:
        memory[start : start + old.nbytes] = old.view(np.uint8)
    return memory[start : start + length].view(dtype)


def empty_state() -> State:
    """A table top with nothing on it."""
    state = State(
        allocate(SCENE, 1),
        allocate(BODY, 1),
        allocate(RECTANGLE, 1),
        allocate(PAIR, 128),
        allocate(LINK, 256),
        allocate(CONTACT, 1024),
        allocate(SINGLE_BLOCK, 256),
        allocate(SINGLE_BLOCK, 1),
        allocate(PROBE, 1024),
        hands=allocate(HAND, 0),
        sweep_order=allocate(_INDEX, 1),
        members=allocate(_INDEX, 1),
        island_pairs=allocate(_INDEX, 128),
        degrees=allocate(_INDEX, 1),
        graph=allocate("u8", 1),
    )
    state.scene["bodies"] = 1
    return state


def copied(state: State) -> State:
    return State(*(allocate(array.dtype, len(array), array) for array in state))


def with_room_for_body(state: State, rectangles_in_use: int) -> State:
    """The state, with room for one more body, and for so many rectangles in all."""
    if rectangles_in_use > len(state.rectangles):
        state = _resized(state, rectangles=2 * rectangles_in_use)
    if BLOCKS_PER_BODY * state.scene["bodies"][0] > len(state.blocks):
        state = _resized(state, blocks=len(state.blocks) * 3 // 2)
    if state.scene["bodies"][0] == len(state.bodies):
        size = max(32, len(state.bodies) * 3 // 2)
        state = _resized(
            state, bodies=size, sweep_order=size, members=size, degrees=size, graph=size * (size // 64 + 1)
        )
    return state


def with_another_hand(state: State) -> State:
    return _resized(state, hands=len(state.hands) + 1)


def in_double_precision(state: State) -> State:
    """The state, with its factors forgotten, and to be kept in double precision from now on."""
    state.bodies["layout"] = state.scene["blocks"] = 0
    return state._replace(blocks=allocate(DOUBLE_BLOCK, len(state.blocks)), scratch=allocate(DOUBLE_BLOCK, 1))


def grow(state: State, status: int) -> State:
    """The state, with more room in the array that a kernel found full."""
    if status == PAIRS_FULL:
        size = 2 * len(state.pairs)
        return _resized(state, pairs=size, island_pairs=size, links=2 * size)
    if status == BLOCKS_FULL:
        return _resized(state, blocks=2 * len(state.blocks))
    free_before = len(state.contacts) - state.scene["contacts"][0]
    _pack_contacts(state)
    in_use = int(state.scene["contacts"][0])
    if len(state.contacts) - in_use < max(in_use, 2 * free_before):
        return _resized(state, contacts=2 * len(state.contacts), probes=2 * len(state.contacts))
    return state


def live_contacts(state: State) -> tuple[Array, Array]:
    """The index of every contact in use, and of its pair."""
    pairs = state.pairs[: state.scene["pairs"][0]]
    first = pairs["first_contact"].astype(np.int64)
    counts = pairs["end_contact"] - first
    owners = np.repeat(np.arange(len(pairs)), counts)
    return np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners], owners


def _pack_contacts(state: State) -> None:
    """Close the holes left by pairs that outgrew their room or parted."""
    indices, _ = live_contacts(state)
    raw = state.contacts.view(np.uint8).reshape(len(state.contacts), -1)
    raw[: len(indices)] = raw[indices]
    pairs = state.pairs[: state.scene["pairs"][0]]
    counts = pairs["end_contact"] - pairs["first_contact"]
    pairs["end_room"] = pairs["end_contact"] = np.cumsum(counts)
    pairs["first_contact"] = pairs["end_contact"] - counts
    state.scene["contacts"] = len(indices)


def _resized(state: State, **sizes: int) -> State:
    old = {name: getattr(state, name) for name in sizes}
    return state._replace(
        **{name: allocate(old[name].dtype, size, old[name]) for name, size in sizes.items()}
    )
