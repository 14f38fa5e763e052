"""What a notebook shows."""

import base64
import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import castle_sim
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Card
from castle_sim.cli.terminal import show
from castle_sim.report.result import result_report
from castle_sim.report.sketch import sketch

scenario_html, result_html = castle_sim.Scenario._repr_html_, castle_sim.Result._repr_html_
MARKUP = '<img src=x onerror="alert(1)">'


def pictures(page):
    found = re.findall(r'<img[^>]*base64,([^"]*)', page)
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in found]


def facts(page):
    return dict(re.findall(r"<th[^>]*>(.*?)</th><td[^>]*>(.*?)</td>", page))


def red_pixels(picture):
    red, green, _ = np.array(picture, int).transpose(2, 0, 1)
    return int(((red > 180) & (green < 110)).sum())


@pytest.fixture(scope="module")
def fall():
    return castle_sim.shake({"castle": {"storeys": 2}, "shake": {"rate_g_per_s": 0.5}}, record=True)


def test_a_scenario_shows_its_castle_and_its_facts():
    low, high = (scenario_html(castle_sim.load({"castle": {"storeys": n}, "seed": 7})) for n in (1, 6))
    assert facts(high)["Kit"] == "6 large Yanegae, 1 small Yanegae, 26 Heki"
    assert "33 cards, 7 levels" in high and facts(high)["Run"].endswith("seed 7")
    (squat,), (tall,) = pictures(low), pictures(high)
    assert tall.height / tall.width > 2 * squat.height / squat.width


def test_a_scenario_that_cannot_be_drawn_says_why():
    page = scenario_html(castle_sim.load({"castle": {"parts": [{"card": {"position_mm": [0, 0, -5]}}]}}))
    assert "table" in facts(page)["Problem"] and not pictures(page)


def test_a_result_has_a_player_only_with_a_replay(fall):
    page = result_html(fall)
    assert "COLLAPSED" in page and f"{fall.collapse.peak_g:.2f} g" in facts(page)["Collapse"]
    assert page.count("<iframe") == len(pictures(page)) == 1
    assert f"{fall.collapse.amplitude_mm:.1f} mm" in facts(page)["Amplitude"]
    plain = result_html(replace(fall, replay=None))
    assert facts(plain) == facts(page) and not pictures(plain) and "<iframe" not in plain


def test_a_notebook_and_a_terminal_tell_a_result_in_the_same_words(fall, capsys):
    show(result_report(fall))
    printed = capsys.readouterr().out
    told = facts(result_html(fall))
    assert len(told) > 3 and all(label in printed and text in printed for label, text in told.items())


def test_a_slide_is_not_told_as_a_fall():
    scenario = castle_sim.load("karigoya", {"stock.table_friction": 0.05, "shake.motion": "tilt"})
    page = result_html(castle_sim.shake(scenario))
    assert "then slid, and left the table" in page and not {"First fall", "Collapse"} & facts(page).keys()


def test_users_text_stays_text(fall, tmp_path):
    (path := tmp_path / "a&b.yaml").write_text("castle: {storeys: 1}")
    assert "a&amp;b.yaml" in scenario_html(castle_sim.load(path))
    page = result_html(replace(fall, replay=None, motion=MARKUP, notes=(MARKUP,)))
    assert "<img" not in page and page.count("&lt;img") == 2


@pytest.mark.parametrize("heights", [(0.0, 0.0003), (0.0003, 0.0)])
def test_the_upper_of_two_cards_hides_the_lower_in_either_order(heights):
    cards = [Card(number, Kind.HEKI, 1, "floor", number) for number in range(2)]
    poses = Poses.stack([Poses.at((0, 0, height)) for height in heights])
    upper, lower = (
        red_pixels(sketch(Stock.of(), cards, poses, [card])) for card in np.argsort(heights)[::-1]
    )
    assert upper > 0 and lower < 0.05 * upper


@pytest.mark.slow
def test_it_needs_no_opengl():
    program = (
        "import sys; sys.modules['pyglet'] = None; import castle_sim\n"
        "print(castle_sim.load({})._repr_html_())"
    )
    assert pictures(subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout)


def test_what_a_run_leaves_in_hand_serves_as_its_scenario_and_shows_itself(fall):
    assert castle_sim.load(fall) is castle_sim.load(fall.replay) is fall.replay.scenario
    with pytest.raises(castle_sim.InputError, match="record=True"):
        castle_sim.load(replace(fall, replay=None))
    assert "<iframe" in fall.replay._repr_html_()
    assert "Stand 2 tents" in castle_sim.instructions(fall)._repr_html_()
    assert "10 Heki" in castle_sim.check(fall, statics_only=True)._repr_html_()
    assert "Heki" in castle_sim.score(fall, "idzzi")._repr_html_()
