"""The web page of a castle: what it holds, and what a real browser with no network makes of it."""

import html
import io
import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.cards.bent_surfaces import grid_terms
from castle_sim.cards.shapes import card_shape
from castle_sim.output.export.page import result_of
from castle_sim.output.export.player import keyframes, player, principal_modes
from castle_sim.output.export.skins import CELLS, CLOSE_ENOUGH
from castle_sim.report.document import Gallery, Report
from castle_sim.report.html import web_page

AWKWARD = "</script><b>姫路城"
TOWER = {"castle": {"parts": [{"tower": {"storeys": 2, "name": AWKWARD}}]}, "shake": {"rate_g_per_s": 0.5}}
ROOM = (0x2B, 0x30, 0x38)


@pytest.fixture(scope="module")
def fall():
    return castle_sim.shake(TOWER, record=True)


@pytest.fixture(scope="module")
def page_file(fall, tmp_path_factory):
    return castle_sim.export(fall, tmp_path_factory.mktemp("page") / "fall.html").path


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def visit(browser, file, **options):
    """A tab of a phone's size, which must end with no error and no request but for its own file."""
    errors, requests = [], []
    with browser.new_context(offline=True, viewport={"width": 360, "height": 640}, **options) as context:
        tab = context.new_page()
        tab.set_default_timeout(120_000)
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(file.as_uri())
        yield tab
    assert (errors, [url for url in requests if not url.startswith("data:")]) == ([], [file.as_uri()])


def seen(canvas):
    canvas.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    data = canvas.evaluate("canvas => [...atob(canvas.toDataURL().split(',')[1])].map(c => c.charCodeAt(0))")
    return np.array(Image.open(io.BytesIO(bytes(data))).convert("RGB"), int)


def top_of(pixels):
    """How far up the picture anything reaches, from 0 to 1."""
    return 1 - np.flatnonzero((np.abs(pixels - ROOM).max(axis=2) > 8).any(axis=1))[0] / len(pixels)


@pytest.mark.slow
def test_a_browser_shows_the_castle_standing_plays_it_and_shows_it_fallen(browser, page_file, fall):
    with visit(browser, page_file) as tab:
        canvas = tab.locator(".live canvas")
        standing = seen(canvas)
        assert tab.locator("h1").inner_text().startswith(AWKWARD) and tab.locator("h1 b").count() == 0
        assert "COLLAPSED" in tab.inner_text("main")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360

        tab.get_by_role("button", name="Play").click()
        tab.locator("output", has_text=f"{fall.replay.times[-1]:.2f} s").wait_for()
        assert top_of(standing) > 0.75 and top_of(seen(canvas)) < top_of(standing) - 0.1

        tab.get_by_label("Time").fill("0")
        assert (seen(canvas) == standing).all()
        canvas.drag_to(canvas, source_position={"x": 100, "y": 200}, target_position={"x": 200, "y": 200})
        assert (seen(canvas) != standing).any(axis=2).mean() > 0.05


@pytest.mark.slow
def test_each_player_of_a_report_reddens_the_card_that_it_is_given(browser, tmp_path):
    scenario = castle_sim.load({"castle": {"storeys": 4}})
    castle = drawn(scenario.to_plan(), scenario.to_stock()).castle()
    levels = [np.flatnonzero(castle.structure.level == level).tolist() for level in (1, 2, 3, 4, 5)]
    report = Report("Levels", [Gallery([player(castle, marked=cards) for cards in levels], 1)])
    (file := tmp_path / "levels.html").write_text(web_page(report), "utf-8")
    with visit(browser, file) as tab:
        tab.locator(".live").nth(len(levels) - 1).wait_for()
        rows = []
        for canvas in tab.locator("canvas").all():
            red, green, _ = seen(canvas).transpose(2, 0, 1)
            rows.append(np.median(np.nonzero((red > 80) & (green < 0.25 * red))[0]))
    assert (np.diff(rows) < -20).all()


@pytest.mark.slow
def test_a_notebook_plays_it_in_a_frame(browser, fall, tmp_path):
    (file := tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{fall._repr_html_()}", "utf-8")
    with visit(browser, file) as tab:
        assert top_of(seen(tab.frame_locator("iframe").locator(".live canvas"))) > 0.75


def test_with_no_scripts_there_is_a_picture_and_the_verdict(browser, page_file):
    with visit(browser, page_file, java_script_enabled=False) as tab:
        assert tab.locator(".player img").is_visible() and "COLLAPSED" in tab.inner_text("main")


def test_a_page_opens_again_as_its_scenario(page_file, fall):
    assert castle_sim.load(page_file).model_dump() == fall.replay.scenario.model_dump()
    assert castle_sim.shake(page_file).collapse.time_s == fall.collapse.time_s


def test_a_scenario_is_shown_as_it_stands_when_left_alone(tmp_path):
    written = castle_sim.export({"castle": {"storeys": 1}}, tmp_path / "still.html")
    text = written.path.read_text("utf-8")
    assert "STANDS" in text and "<button" not in text and written.notes == ()
    assert castle_sim.load(written.path).castle.storeys == 1


def test_cards_with_no_scenario_make_a_page_that_cannot_be_opened_again(castle, tmp_path):
    written = castle_sim.export(castle, tmp_path / "bare.html")
    assert "cannot open the page again" in written.notes[0]
    with pytest.raises(castle_sim.InputError, match="holds no scenario"):
        castle_sim.load(written.path)


def test_a_page_tells_nothing_of_the_folders_that_it_came_from(tmp_path):
    (folder := tmp_path / "private-folder").mkdir()
    rows = (f"{step / 50},{0.1 * np.sin(step / 4):.4f}" for step in range(30))
    (folder / "walk.csv").write_text("\n".join(["time (s),acceleration (g)", *rows]))
    (folder / "hut.yaml").write_text("castle: {storeys: 1}\nshake: {motion: record, record: walk.csv}")
    written = castle_sim.export(castle_sim.shake(folder / "hut.yaml", record=True), folder / "hut.html")
    assert "private-folder" not in written.path.read_text("utf-8") and "walk.csv" in written.notes[0]
    assert castle_sim.load(written.path).shake.record == castle_sim.load(folder / "hut.yaml").shake.record


def test_a_replay_gives_back_its_result(fall):
    assert result_of(fall.replay) == replace(fall, replay=None)
    with pytest.raises(castle_sim.InputError, match="damaged"):
        result_of(replace(fall.replay, result={**fall.replay.result, "notes": 3}))


def test_the_player_is_told_how_long_the_run_is(page_file, fall):
    settings = json.loads(html.unescape(re.search("data-settings='(.*?)'", page_file.read_text("utf-8"))[1]))
    assert settings["duration_s"] == fall.replay.times[-1]


def test_shared_modes_keep_every_bend(fall):
    walls = [card.id for card in fall.replay.cards if card.kind is castle_sim.Kind.HEKI]
    bends = fall.replay.poses.bend[:, walls]
    modes = principal_modes(card_shape(castle_sim.Kind.HEKI, fall.replay.stock), bends)
    bends = bends[..., : modes.shapes.shape[-1]]
    lost = (np.tensordot(modes.weights, modes.shapes, 1) - bends) @ grid_terms(CELLS, bends.shape[-1]).T
    assert len(modes.shapes) and np.linalg.norm(lost, axis=2).max() < 1.1 * CLOSE_ENOUGH


def test_keyframes_are_few_and_keep_the_path():
    times = np.linspace(0, 4, 401)
    path = np.where(times < 3, 0.0, (times - 3) ** 2)
    kept = keyframes(times, path[:, None], 1e-3)
    assert len(kept) < 30 and np.abs(np.interp(times, times[kept], path[kept]) - path).max() <= 1e-3
