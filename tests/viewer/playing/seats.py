"""A person at a game with no window."""

import numpy as np

from castle_sim.games.game import Game
from castle_sim.games.sight import look
from castle_sim.games.variants import load_variant
from castle_sim.viewer.playing.mode import game_viewer
from tests.viewer.harness import Hands

SMALL_HEAP = {
    "deck.ones": 5,
    "deck.twos": 5,
    "deck.threes": 5,
    "karigoya": 1,
    "house_rules.heap_mm": [260, 200],
}


def plainest_heki(state):
    """Of the Heki that show well, the farthest from the Karigoya."""
    sight = look(state)
    clear = np.linalg.norm(sight.places[:, None] - sight.karigoya, axis=2).min(axis=1)
    return int(sight.cards[np.argmax(clear * (sight.showing > 0.7))])


def outside(middle):
    """A point beyond a Heki, straight out from the middle of the heap."""
    return middle + 0.07 * middle * (1, 1, 0) / np.hypot(*middle[:2])


class Seat(Hands):
    @classmethod
    def at(cls, variant, players="West,East", changes=None, **options):
        return cls(game_viewer(Game.new(load_variant(variant, changes), players, **options)))

    @property
    def session(self):
        return self.mode.session

    @property
    def state(self):
        return self.session.position.state

    @property
    def message(self):
        return self.viewer.message.text

    def until(self, condition):
        for _ in range(5000):
            if condition():
                self.viewer.resize(self.viewer.camera.size)  # Which ends the camera's glide at once.
                self.viewer.picture()
                return
            self.session.wait()
            self.viewer.tick(0.2)
        raise AssertionError("it never happened")

    def wait_for_turn(self):
        session = self.session
        self.until(lambda: session.awaits_a_person or (session.position.game.is_over and not session.is_busy))

    def ask_for_a_hint(self):
        self.click_button("Hint")
        self.until(lambda: self.mode.controls.advice is not None)

    def build(self, *points):
        """Click at each point of the mover's own place, a turn for each."""
        for point in points:
            self.wait_for_turn()
            self.click_point(self.mode.area.places[self.state.site] + point)
            assert self.session.is_busy, self.viewer.message
        self.wait_for_turn()
