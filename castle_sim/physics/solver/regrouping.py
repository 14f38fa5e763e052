"""Joining the states of zones into one, and parting one into several. Contacts keep their forces."""

from collections.abc import Sequence

import numpy as np

from castle_sim.arrays import Ints
from castle_sim.physics.solver.records import Array, allocate, as_bytes
from castle_sim.physics.solver.state import (
    GROUND,
    SHARED,
    TOTALS,
    State,
    copied,
    live_contacts,
    sizes_for,
)

Piece = tuple[State, Ints]  # A state, and which of its bodies to take.


def bodies_of(state: State) -> Array:
    """Those in use, without the table."""
    return state.bodies[1 : state.scene["bodies"][0]]


def joined(states: Sequence[State]) -> State:
    whole = _assembled([(state, np.arange(1, state.scene["bodies"][0])) for state in states])
    scenes = np.concatenate([state.scene for state in states])
    for name in TOTALS:
        whole.scene[name] = scenes[name].sum()
    whole.scene["passing_speed"] = scenes["passing_speed"].max()
    whole.scene["calm_steps"] = scenes["calm_steps"].min()
    return whole


def parted(state: State, groups: Sequence[Ints]) -> list[State]:
    """A state for each group of its bodies. No two groups may touch."""
    states = [_assembled([(state, group)]) for group in groups]
    for name in TOTALS:
        states[0].scene[name] = state.scene[name]
    return states


def _assembled(pieces: Sequence[Piece]) -> State:
    """The bodies are in the order of their numbers, so the result does not depend on that of the pieces."""
    numbers = np.sort(np.concatenate([state.bodies["number"][taken] for state, taken in pieces]))
    kept = [_pairs_within(*piece) for piece in pieces]
    pair_count, contact_count = (sum(len(indices[k]) for indices in kept) for k in (0, 1))
    new = _blank(pieces[0][0], len(numbers) + 1, pair_count, contact_count)
    pairs_done = contacts_done = 0
    for (state, taken), (pairs, contacts) in zip(pieces, kept, strict=True):
        places = np.zeros(len(state.bodies), np.int64)
        places[taken] = np.searchsorted(numbers, state.bodies["number"][taken]) + 1
        for name in ("bodies", "plates"):
            as_bytes(getattr(new, name))[places[taken]] = as_bytes(getattr(state, name))[taken]
        own = new.pairs[pairs_done : pairs_done + len(pairs)]
        as_bytes(own)[:] = as_bytes(state.pairs)[pairs]
        own["a"], own["b"] = places[own["a"]], places[own["b"]]
        as_bytes(new.contacts)[contacts_done:][: len(contacts)] = as_bytes(state.contacts)[contacts]
        pairs_done, contacts_done = pairs_done + len(pairs), contacts_done + len(contacts)
    _index(new)
    return new


def _pairs_within(state: State, taken: Ints) -> tuple[Ints, Ints]:
    """The pairs among some bodies and the table, and their contacts."""
    is_taken = np.zeros(len(state.bodies), bool)
    is_taken[taken] = is_taken[GROUND] = True
    pairs = state.pairs[: state.scene["pairs"][0]]
    kept = np.flatnonzero(is_taken[pairs["a"]] & is_taken[pairs["b"]])
    return kept, live_contacts(state, kept)[0]


def _blank(like: State, bodies: int, pairs: int, contacts: int) -> State:
    sizes = sizes_for(bodies, pairs, contacts)
    fresh = {
        name: allocate(array.dtype, sizes[name]) if name in sizes else copied(array)
        for name, array in like._asdict().items()
        if name not in SHARED
    }
    new = like._replace(**fresh)
    as_bytes(new.bodies)[GROUND] = as_bytes(like.bodies)[GROUND]
    new.room["zone"] = 0
    counts = {"bodies": bodies, "pairs": pairs, "contacts": contacts, "blocks": 0}
    for name, count in (counts | dict.fromkeys(TOTALS, 0)).items():
        new.scene[name] = count
    return new


def _index(state: State) -> None:
    """Work out afresh whatever refers to a place in an array, and forget the factors."""
    count, bodies, pairs = state.scene["bodies"][0], state.bodies, state.pairs[: state.scene["pairs"][0]]
    bodies["island"] = bodies["layout"] = bodies["factor_expiry"] = pairs["island"] = 0
    lengths = pairs["end_contact"] - pairs["first_contact"]
    pairs["end_room"] = pairs["end_contact"] = np.cumsum(lengths)
    pairs["first_contact"] = pairs["end_contact"] - lengths
    owners, others = np.concatenate([pairs["a"], pairs["b"]]), np.concatenate([pairs["b"], pairs["a"]])
    order, degrees = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=count)
    state.links["pair"][: len(order)] = order % max(len(pairs), 1)
    state.links["other"][: len(order)] = others[order]
    bodies["end_link"][:count] = np.cumsum(degrees)
    bodies["first_link"][:count] = np.cumsum(degrees) - degrees
    state.sweep_order[1:count] = 1 + np.argsort(bodies["low"][1:count, 0], kind="stable")
