from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import castle_sim
from castle_sim.cards.poses import Poses
from castle_sim.output.run_plot import HEAP, plot_run, sway_by_level
from castle_sim.units import G


@pytest.fixture(scope="module")
def shaken():
    return castle_sim.shake({"castle": {"storeys": 2}, "shake": {"rate_g_per_s": 0.4}}, record=True)


@pytest.fixture(scope="module")
def still():
    return castle_sim.stand({"castle": {"storeys": 1}}, 0.3, record=True).replay


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_the_plot_shows_the_run(shaken):
    replay, figure = shaken.replay, plot_run(shaken.replay)
    table, sway, falls, picture = figure.axes
    assert f"collapsed at {shaken.collapse.time_s:.2f} s" in figure.get_suptitle()
    assert lines(table)["y"].get_ydata() == pytest.approx(replay.acceleration[:, 1] / G)
    assert lines(table)["collapse"].get_xdata()[0] == shaken.collapse.time_s
    assert (
        lines(table)[f"collapse began: {shaken.collapse.mechanism}"].get_xdata()[0] < shaken.collapse.time_s
    )
    assert picture.texts[0].get_text().split() == shaken.collapse.why.split()
    assert [text.get_text() for text in sway.get_legend().texts] == ["level 3", "level 2", "level 1"]
    ticks = np.concatenate([line.get_xdata() for line in falls.lines if line.get_marker() == "|"])
    assert sorted(ticks) == sorted(replay.fall_times[np.isfinite(replay.fall_times)])


def test_sway_is_sideways_and_stops_counting_a_wall_once_it_falls(still):
    first, second = np.flatnonzero(still.levels == 2)[-2:]
    position = np.repeat(still.poses.position[:1], len(still.times), axis=0)
    position[5:, [first, second]] += (0.003, 0.004, 0.1)
    position[11:, first] += 0.5
    position[21:, second] += 0.5
    fall_times = still.fall_times.copy()
    fall_times[[first, second]] = still.times[[10, 20]]
    replay = replace(still, poses=Poses(position, still.poses.rotation), fall_times=fall_times)
    sway = sway_by_level(replay)
    assert not sway[1].any()
    assert sway[2][:21] == pytest.approx([0] * 5 + [0.005] * 16)
    assert np.isnan(sway[2][21:]).all()
    assert plot_run(replay).axes[1].get_ylim()[1] < 10


def test_loose_cards_are_a_heap_and_a_pulled_card_has_its_own_panel():
    replay = castle_sim.pull({"castle": {"storeys": 0}, "pull": {"card": 1}}, record=True).replay
    replay = replace(replay, cards=(replace(replay.cards[0], loose=True), *replay.cards[1:]))
    assert list(sway_by_level(replay)) == [HEAP, 1]
    travel, sway, *_ = plot_run(replay).axes
    moved = np.linalg.norm(replay.poses.position[-1, 1] - replay.poses.position[0, 1])
    assert lines(travel)["pulled card"].get_ydata()[-1] == pytest.approx(1000 * moved)
    assert "heap" in lines(sway)


def test_several_castles_are_counted():
    parts = [{"tower": {"storeys": 0, "at_mm": [x, 0]}} for x in (0, 200)]
    replay = castle_sim.stand({"castle": {"parts": parts}}, 0.1, record=True).replay
    assert plot_run(replay).get_suptitle() == "Stand: stands; 0 of 2 castles down"


@pytest.mark.filterwarnings("error")
def test_a_run_of_one_frame_says_why(tmp_path):
    slippery = {"castle": {"storeys": 1}, "stock": {"friction": 0.05, "simegu_height_mm": 0}}
    replay = castle_sim.stand(slippery, record=True).replay
    plot_run(replay, tmp_path / "run.png")
    figure = plot_run(replay)
    assert "unbuildable" in figure.get_suptitle()
    assert "before the event" in figure.axes[1].texts[0].get_text()


@pytest.mark.filterwarnings("error")
def test_a_records_name_stays_text(still, tmp_path):
    plot_run(replace(still, result={**still.result, "motion": "$\\x{$ 神戸\x1b" * 40}), tmp_path / "run.PNG")
    with Image.open(tmp_path / "run.PNG") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize("name", ["run.txt", "run"])
def test_other_suffixes_are_refused(still, tmp_path, name):
    with pytest.raises(castle_sim.InputError, match=r"must end in one of \.png"):
        plot_run(still, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_result_a_replay_and_a_file_give_one_figure_and_only_a_path_is_written(shaken, tmp_path):
    castle_sim.save_replay(shaken, file := tmp_path / "run.replay")
    figures = [plot_run(shaken), plot_run(shaken.replay), plot_run(str(file))]
    assert len({figure.get_suptitle() for figure in figures}) == 1 and list(tmp_path.iterdir()) == [file]
    assert figures[0]._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(castle_sim.InputError, match="record=True"):
        plot_run(replace(shaken, replay=None))


@pytest.mark.filterwarnings("error")
def test_castles_keep_their_names_as_text(tmp_path):
    names = ["$x^$", "_姫路城"]
    tents = [castle_sim.Tent(at=(0.2 * index, 0), name=name) for index, name in enumerate(names)]
    figure = plot_run(castle_sim.stand(tents, 0.05, record=True), tmp_path / "run.png")
    shown = [text.get_text().replace("\\", "").strip() for text in figure.axes[1].get_legend().texts]
    assert sorted(shown) == names


def test_the_other_plots_take_a_result_too(shaken, still):
    trace = castle_sim.plot_motion(shaken).axes[0].lines[0]
    assert np.abs(trace.get_ydata()).max() == pytest.approx(shaken.peak_g, rel=0.02)
    with pytest.raises(castle_sim.InputError, match="did not move"):
        castle_sim.plot_motion(still)
    tent = {"castle": castle_sim.Tent(), "bending": False}
    sources = (castle_sim.stand(tent, 0.01, record=True), castle_sim.check(tent))
    assert len({castle_sim.plot_strength(source).get_suptitle() for source in sources}) == 1
