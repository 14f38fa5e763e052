"""The pointer's paths of a careful and of a rough player, for benchmarks/hand.py and the window's tests.

They are made from smooth strokes and seeded noise. None was taken from a person, and none looks at the cards.
"""

import math

import numpy as np

from castle_sim.games.bots.pulling import CLOSE, risks_by_eye
from castle_sim.games.candidates import DIRECTIONS
from castle_sim.games.hand import BELOW, CARRY_HEIGHT, LIFT
from castle_sim.games.moves import STROKE_S
from castle_sim.games.sight import look
from castle_sim.viewer.modes import dragging
from castle_sim.viewer.playing import survival

STOREY, BAY = 0.0845, 0.0325  # m: a storey's height, and how far its tents are from its middle.
DOWN = LIFT / dragging.GEAR  # Points, from the press until a part touches.
# Seconds to come down, seconds of rest before letting go, and points of tremor.
LOWERINGS = {"slow": (1.6, 0.3, 0.5), "hasty": (0.2, 0.0, 0.5), "trembling": (1.6, 0.3, 20)}
SCATTER = 0.035  # s. A stroke misses its aim by this times its speed, as a standard deviation.
TREMOR_HZ = (3, 6)
PULLED = 0.4  # m
PULL_SECONDS = {"gentle": 3.0, "jerk": 0.2}
CARRY_SECONDS, SWING_SECONDS = 7.0, 0.3
DETOUR = 0.25  # m, to the side of the straight way.


def eased(seconds):
    """From 0 to 1 with the least jerk, as an arm reaches. There is one value for each stroke."""
    share = np.linspace(0, 1, round(seconds / STROKE_S) + 1)[1:]
    return share**3 * (10 - 15 * share + 6 * share**2)


def tremor(count, size, rng):
    """(count, 2), with a standard deviation of `size`."""
    times = np.arange(count)[:, None, None] * STROKE_S
    waves = np.sin(math.tau * (rng.uniform(*TREMOR_HZ, (2, 4)) * times + rng.random((2, 4))))
    return size * waves.sum(axis=2) / math.sqrt(2)


def tower_places(storeys):
    """Where to press, from the middle of one's place, for a capped tower."""
    for storey in range(storeys):
        yield from ((x, 0, storey * STOREY) for x in (0, -BAY, BAY))
    yield from [(0, 0, storeys * STOREY)] * 2


def tempting_pulls(state):
    """Where to press, and the way out, for each Heki that shows beside a Karigoya; the nearest first."""
    sight = look(state)
    gaps = np.linalg.norm(sight.places[:, None] - sight.karigoya, axis=2).min(axis=1)
    ways = DIRECTIONS[risks_by_eye(sight).argmin(axis=1)]
    chosen = (index for index in gaps.argsort() if gaps[index] > CLOSE and sight.showing[index] > 0.5)
    return [(state.castle.poses.position[sight.cards[index]], ways[index]) for index in chosen]


class Player:
    """One person at a `window`, which has `ask`, `wait_for`, `pixels_of`, `press`, `follow` and `release`.

    `follow` takes the pointer through pixels, one for each stroke.
    """

    def __init__(self, window, seed=0):
        self.window, self.rng = window, np.random.default_rng(seed)

    def state(self, key):
        return self.window.ask(f"mode.session.position.state.{key}")

    def lower(self, point, style):
        """Take up the part that a point of the player's place offers, and put it down."""
        seconds, rest, shake = LOWERINGS[style]
        down = np.append(eased(seconds * self.rng.uniform(0.9, 1.1)), np.ones(round(rest / STROKE_S)))
        end = self.rng.normal((0, DOWN), SCATTER * DOWN / seconds)
        path = np.outer(down, end) + tremor(len(down), shake, self.rng)
        (start,) = self._pixels([point])
        self._drag(start, start + path * self.window.ask("viewer.scale"))

    def build(self, storeys, style):
        """Whether a capped tower went up at the first attempt."""
        for point in tower_places(storeys):
            self.lower(point, style)
            if self.state("side.collapses"):
                return False
        return self.state("castle.levels") == storeys + 1

    def pull(self, point, direction, style):
        """Whether the Heki at a point came free, and toppled nothing."""
        along = np.append(eased(PULL_SECONDS[style]), np.ones(40))
        way = np.outer(np.append(0, along) * PULLED, (math.cos(direction), math.sin(direction), 0))
        start, *path = self._pixels(point + way)
        self._drag(start, path + tremor(len(path), 0.3, self.rng))
        return bool(self.state("sides[0].hand"))

    def carry(self, seat, style):
        """Whether the castle could be lifted, walked to a seat by way of a point to one side, and set down.

        A careful walk rounds that corner. A sharp one comes up to it as carefully, and swings round at once.
        """
        middle = np.array([0, 0, self.state("castle.height") / 2])
        aside = np.cross((0, 0, DETOUR), seat) / np.linalg.norm(seat)
        along = eased(CARRY_SECONDS)
        if style == "sharp":
            along = np.append(along[along < 0.5], 0.5 + eased(SWING_SECONDS) / 2)
        way = np.outer(along, seat) + np.outer(np.sin(math.pi * along) ** 2, aside)
        (start,) = self._pixels([middle])
        up = np.array([0, -self.window.ask("viewer.scale") / survival.GEAR])
        lift = start + np.outer(eased(1.2), up * CARRY_HEIGHT * 1.03)
        ray = f"viewer.camera.ray(*{lift[-1].tolist()})"
        aloft = self.window.ask(f"{ray}.at({ray}.to_height({middle[2] + CARRY_HEIGHT}))")
        walk = np.array(self.window.pixels_of(aloft + np.vstack([way, [way[-1]] * 100])))
        path = np.vstack([lift, walk, walk[-1] - np.outer(eased(2.0), up * (CARRY_HEIGHT + BELOW))])
        self._drag(start, path + tremor(len(path), 0.3, self.rng))
        return not self.state("sides[0].is_out")

    def wait(self):
        self.window.wait_for("mode.session.awaits_a_person or mode.session.position.game.is_over")

    def _pixels(self, points):
        place = self.window.ask("mode.area.places[mode.session.position.state.site]")
        return np.array(self.window.pixels_of(np.add(place, points)))

    def _drag(self, start, path):
        self.window.press(*np.round(start))
        self.window.follow(np.round(path))
        self.window.release()
        self.wait()
