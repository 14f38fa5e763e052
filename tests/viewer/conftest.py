import click
import pytest

import castle_sim
from castle_sim.errors import InputError
from castle_sim.games.challenges import Bests
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.editing import study
from tests.viewer.harness import Hands, opengl_screen


@pytest.fixture(scope="session")
def screen():
    yield from opengl_screen()


@pytest.fixture(scope="session")
def opengl():
    try:
        offscreen_context()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def renderer(opengl):
    from castle_sim.viewer.drawing.renderer import shared_renderer

    return shared_renderer()


@pytest.fixture(scope="session")
def fall():
    """The replay of two storeys and a cap, shaken down."""
    scenario = {"castle": {"storeys": 2}, "shake": {"rate_g_per_s": 0.5}}
    return castle_sim.shake(scenario, record=True).replay


@pytest.fixture(autouse=True)
def no_tilts(request, monkeypatch):
    """The tilts that find a castle's own limit take seconds, so a test must ask for them."""
    if "tilts" not in request.fixturenames:
        monkeypatch.setattr(study, "TILTED_ENGINES", ())


@pytest.fixture
def tilts():
    """Leaves the tilts on."""


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A viewer with no window, on an empty table, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Hands(make_viewer())


@pytest.fixture
def testing():
    """Opens a scenario in the Test mode, with no window."""

    def open_scenario(**scenario):
        hands = Hands(make_viewer(castle_sim.load({"castle": {"storeys": 2}, **scenario})))
        hands.mode.study.wait()
        hands.wait(0.02)
        return hands

    return open_scenario


@pytest.fixture(autouse=True)
def bests(tmp_path_factory, monkeypatch):
    """A folder of settings for each test, of a user who has been welcomed already."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder := tmp_path_factory.mktemp("settings")))
    monkeypatch.setattr(click, "get_app_dir", lambda name: folder / name)
    Bests().begin()
    return Bests()
