"""Groups of bodies that are far from each other, each stepped at its own pace, and on any thread.

Zones go on alone for a window of steps. If any two then turn out to have come near, they go back, are joined,
and take that window again. Nothing in this depends on the number of threads.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import chain

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.physics.solver import tuning
from castle_sim.physics.solver.neighbours import link_overlapping
from castle_sim.physics.solver.records import Array, allocate, as_bytes
from castle_sim.physics.solver.regrouping import bodies_of, joined, parted
from castle_sim.physics.solver.state import SHARED, WORKSPACE, State, copied
from castle_sim.physics.threads import on_one_thread, share_out

# Takes a zone from one step to another, and returns its state, whose arrays may have grown.
Advance = Callable[[int, int, State], State]
# Does what a kernel would pause for at the start of a window. That may change what zones share.
Prepare = Callable[[list[State]], list[State]]


class Zones:
    """A world's state, whole or in zones. `fit` gives a new zone whatever room its kind of body needs."""

    def __init__(self, states: list[State], fit: Callable[[State], State], age: int = 0) -> None:
        self.states, self._fit = states, fit
        self.age = age  # Whole steps since anything but a step changed the state.
        self._labels: Ints | None = None  # By a body's number, the lowest number in its zone.

    def for_changing(self) -> State:
        """The whole state, which stays whole for a while."""
        self._join()
        self.age = 0
        return self.states[0]

    def for_reading(self) -> State:
        """The whole state, perhaps as a copy, so that to look changes no result."""
        return self.states[0] if len(self.states) == 1 else joined(self.states)

    def bodies(self) -> Array:
        """Every body's record, perhaps as a copy."""
        if len(self.states) == 1:
            return bodies_of(self.states[0])
        parts = [bodies_of(state) for state in self.states]
        records = np.concatenate([as_bytes(part) for part in parts])
        order = np.argsort(np.concatenate([part["number"] for part in parts]))
        return records[order].view(parts[0].dtype)[:, 0]

    def column(self, name: str) -> Array:
        """One field of every body, perhaps as a copy."""
        if len(self.states) == 1:
            return bodies_of(self.states[0])[name]
        parts = [bodies_of(state) for state in self.states]
        order = np.argsort(np.concatenate([part["number"] for part in parts]))
        return np.concatenate([part[name] for part in parts])[order]

    def total(self, name: str) -> int:
        return sum(int(state.scene[name][0]) for state in self.states)

    def copy(self) -> "Zones":
        first = self.states[0]._asdict()
        shared = {name: copied(array) for name, array in first.items() if name in SHARED}
        states = [
            state._replace(**{name: _own_copy(state, name) for name in first.keys() - SHARED}, **shared)
            for state in self.states
        ]
        return Zones(states, self._fit, self.age)

    def run(self, advance: Advance, prepare: Prepare, is_quiet: Bools) -> None:
        """`is_quiet` says of each step whether the air is too slow for wakes to reach from zone to zone."""
        count, steps = sum(len(bodies_of(state)) for state in self.states), len(is_quiet)
        if count < 2 * tuning.SMALLEST_ZONE or not steps:
            self.states, self.age = [advance(0, steps, self.states[0])], self.age + steps
            return
        start = 0
        while start < steps:
            until_parting = (tuning.FIRST_PARTING - self.age) % tuning.PARTING_EVERY
            if until_parting == 0:
                self._part()
            if len(self.states) == 1:
                stop = min(steps, start + (until_parting or tuning.PARTING_EVERY))
                self.states = [advance(start, stop, self.states[0])]
            else:
                stop = min(steps, start + tuning.WINDOW - self.age % tuning.WINDOW)
                if self.age % tuning.WINDOW == 0:
                    self.states = prepare(self.states)
                    _share_wakes(self.states, not is_quiet[start])
                with on_one_thread() if count < tuning.FEWEST_FOR_THREADS else nullcontext():
                    self._take_window(partial(advance, start, stop))
            self.age, start = self.age + stop - start, stop

    def _take_window(self, take: Callable[[State], State]) -> None:
        hands, swept = self.states[0].hands, self.states[0].swept
        hands_before, swept["low"], swept["high"] = hands.copy(), np.inf, -np.inf
        trips = waiting = [_Trip(state) for state in self.states]
        while waiting:
            share_out([partial(trip.take, take) for trip in waiting])
            self.states, waiting = [trip.state for trip in trips], []
            meetings = self._meetings(swept)
            for meeting in meetings:
                waiting.append(_Trip(self._fit(joined([trips[zone].rewound() for zone in meeting]))))
                held = np.isin(hands["body"], bodies_of(waiting[-1].state)["number"])
                hands[held] = hands_before[held]
                if self.states[0].room["zone"][0]:
                    _share_wakes([waiting[-1].state], True)
            have_met = set(chain(*meetings))
            trips = [trip for zone, trip in enumerate(trips) if zone not in have_met] + waiting

    def _meetings(self, swept: Array) -> list[list[int]]:
        """The sets of zones whose bodies came near each other."""
        if self._labels is None:
            self._labels = np.arange(len(swept))
            for state in self.states:
                self._labels[bodies_of(state)["number"]] = state.bodies["number"][1]
        labels = linked(swept["low"], swept["high"], self._labels.copy())
        if np.array_equal(labels, self._labels):
            return []
        self._labels = labels
        found: dict[int, list[int]] = {}
        for zone, state in enumerate(self.states):
            found.setdefault(labels[state.bodies["number"][1]], []).append(zone)
        return [zones for zones in found.values() if len(zones) > 1]

    def _join(self) -> None:
        if len(self.states) > 1:
            self.states, self._labels = [self._fit(joined(self.states))], None

    def _part(self) -> None:
        """Part the zones that have drifted apart. A calm one gains nothing by it."""
        states: list[State] = []
        for state in self.states:
            groups = _groups(bodies_of(state)) if state.scene["calm_steps"][0] < tuning.WINDOW else []
            states += map(self._fit, parted(state, groups)) if len(groups) > 1 else [state]
        if len(states) != len(self.states):
            self.states, self._labels = states, None


def _share_wakes(states: list[State], is_windy: bool) -> None:
    """Let each zone's cards shelter the others', from where they are now."""
    for state in states:
        numbers = bodies_of(state)["number"]
        state.room["zone"] = is_windy * numbers[0]
        if is_windy:
            as_bytes(state.wakes)[numbers] = as_bytes(state.plates)[1 : 1 + len(numbers)]
            state.wakes["zone"][numbers] = numbers[0]


def _own_copy(state: State, name: str) -> Array:
    array = getattr(state, name)
    return allocate(array.dtype, len(array)) if name in WORKSPACE else copied(array)


class _Trip:
    """One zone's way through a window, and the way back."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._contents: list[bytes] = []

    def take(self, take: Callable[[State], State]) -> None:
        scene, *whole, pairs, contacts = self._arrays()
        used = scene, *whole, pairs[: scene["pairs"][0]], contacts[: scene["contacts"][0]]
        self._contents = [array.view(np.uint8).tobytes() for array in used]
        self.state = take(self.state)

    def rewound(self) -> State:
        """Fit only to be joined, which works out the rest."""
        for array, content in zip(self._arrays(), self._contents, strict=True):
            array.view(np.uint8)[: len(content)] = np.frombuffer(content, np.uint8)
        return self.state

    def _arrays(self) -> tuple[Array, ...]:
        state = self.state
        return state.scene, state.room, state.bodies, state.plates, state.pairs, state.contacts


def linked(low: Floats, high: Floats, labels: Ints) -> Ints:
    link_overlapping(np.ascontiguousarray(low), np.ascontiguousarray(high), np.argsort(low[:, 0]), labels)
    return labels


def _groups(bodies: Array) -> list[Ints]:
    """The places of bodies in sets that are not about to meet, with small sets packed together."""
    if len(bodies) < 2 * tuning.SMALLEST_ZONE:
        return []
    speeds = np.linalg.norm(bodies["last_velocity"][:, :3], axis=1)
    margins = np.where(bodies["present"], tuning.ZONE_GAP / 2 + tuning.ZONE_LOOK_AHEAD * speeds, -np.inf)
    labels = linked(
        bodies["low"] - margins[:, None], bodies["high"] + margins[:, None], np.arange(len(bodies))
    )
    if not labels.any():
        return []
    order = np.argsort(labels, kind="stable")
    sets = np.split(order + 1, np.flatnonzero(np.diff(labels[order])) + 1)
    groups, pack = [], np.empty(0, np.int64)
    for places in sorted(sets, key=len):
        if len(places) >= tuning.SMALLEST_ZONE:
            groups.append(places)
        elif len(pack := np.append(pack, places)) >= tuning.SMALLEST_ZONE:
            groups.append(pack)
            pack = pack[:0]
    groups[0] = np.append(groups[0], pack)
    return groups
