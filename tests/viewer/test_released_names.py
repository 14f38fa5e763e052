"""What programs written against the first release's manual import."""

import numpy as np

import castle_sim
from castle_sim.cards.poses import Poses
from castle_sim.viewer import app
from castle_sim.viewer.film import Shot, render
from castle_sim.viewer.modes.base import Hud, Mode, Scene
from castle_sim.viewer.scene import Cards
from castle_sim.viewer.shell import Viewer
from castle_sim.viewer.ui.controls import Button


def test_the_released_names_are_where_they_were():
    released = {"make_viewer", "open_viewer", "read_source", "require_display", "show"}
    assert released <= set(app.__all__) and all(callable(getattr(app, name)) for name in released)
    assert (castle_sim.render, castle_sim.Shot, castle_sim.open_viewer) == (render, Shot, app.open_viewer)


def test_a_mode_of_ones_own_is_drawn_and_reaches_its_viewer():
    class Greeting(Mode):
        title = "Greeting"

        def scene(self):
            nowhere = Poses(np.empty((0, 3)), np.empty((0, 3, 3)))
            return Scene(Cards(castle_sim.load({}).to_stock(), (), nowhere), 0.4)

        def hud(self):
            return Hud(keys=(Button("Greet", lambda: self.viewer.tell("Hello"), key="g"),))

    viewer = Viewer([Greeting()])
    viewer.key("g")
    assert (viewer.message.text, viewer.picture().scene.radius) == ("Hello", 0.4)
