import itertools
import threading
from operator import attrgetter

import numpy as np
import pytest

import castle_sim
from castle_sim.motion.signals import Still
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up
from castle_sim.units import G
from castle_sim.viewer.app import make_viewer
from castle_sim.viewer.live.handling import KNOT, LiveTable
from castle_sim.viewer.live.pacing import BUDGETS, Pacer
from castle_sim.viewer.scene.marks import live_loads
from castle_sim.viewer.ui.canvas import Rect
from castle_sim.viewer.ui.rows import Readout
from tests.viewer.harness import Hands


def test_namatsu_in_the_viewer_is_the_shake_command(testing):
    hands = testing(shake={"rate_g_per_s": 0.5})
    expected = castle_sim.shake(hands.mode.document.draft.scenario)
    hands.key("s", "n")
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    first_fall, collapse = hands.mode.trial.falls()
    story = attrgetter("card", "level", "hinge_level", "cause", "mechanism", "why", "origin_cards")
    assert (story(first_fall), collapse.why) == (story(expected.first_fall), expected.collapse.why)
    # The window's table has an edge. That changes only the rounding, which a fall then magnifies.
    assert first_fall.time_s == pytest.approx(expected.first_fall.time_s, abs=0.025)
    assert collapse.time_s == pytest.approx(expected.collapse.time_s, abs=0.15)
    scene = hands.mode.scene()
    assert np.flatnonzero(scene.solid.tints[:, 3]).tolist() == sorted(expected.collapse.origin_cards)
    assert expected.collapse.why in [getattr(row, "text", "") for row in hands.mode.hud().rows]
    assert [pin.text for pin in scene.pins] == [f"{expected.collapse.mechanism.capitalize()} here"]
    hands.click_button("Replay")
    assert hands.mode.timeline.replay.result["collapse"]["time_s"] == collapse.time_s


@pytest.mark.parametrize(("key", "direction_deg"), [("n", 45), ("u", 45), ("w", 105)])
def test_events_and_shaking_by_hand_go_in_the_weakest_direction(testing, key, direction_deg):
    hands = testing(air=True, castle={"parts": [{"tower": {"storeys": 0, "turn_deg": 45}}]})
    assert hands.mode.direction_deg == 45
    hands.key(key)
    hands.mode.study.wait()
    hands.wait(0.1)
    assert hands.mode.trial.replay().result["direction_deg"] % 180 == direction_deg
    assert hands.mode.hud().hint.endswith("its weakest direction") or key == "u"  # A bump is over by now.


def test_the_last_fall_outlasts_a_reset_and_is_not_saved_as_a_picture(testing, tmp_path):
    hands = testing(shake={"rate_g_per_s": 0.5})
    hands.key("n")
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    _, collapse = hands.mode.trial.falls()
    hands.key("r", "r")
    hands.click_button("Replay")
    assert hands.mode.timeline.replay.result["collapse"]["time_s"] == collapse.time_s
    hands.key("ctrl+s")
    hands.viewer.dialog.type(str(tmp_path / "fall.gif"))
    hands.key("enter")
    assert "castle-sim render" in hands.viewer.dialog.problem and not list(tmp_path.iterdir())


def test_a_record_is_filtered_to_the_step_as_for_the_shake_command(testing, tmp_path):
    times = np.arange(3000) / 10_000
    hum = np.column_stack([times, 0.3 * np.sin(2 * np.pi * 1001 * times)])
    np.savetxt(tmp_path / "hum.csv", hum, delimiter=",", header="time (s),acceleration (g)", comments="")
    hands = testing(shake={"record": str(tmp_path / "hum.csv")})
    expected = castle_sim.shake(hands.mode.document.draft.scenario)
    hands.key("n")
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    assert hands.mode.trial.run.peak / G == pytest.approx(expected.peak_g, abs=1e-4) and expected.peak_g < 0.2


def test_gentle_shaking_is_borne_and_hard_shaking_is_not(testing, engine):
    hands = testing(engine=engine, castle={"storeys": 1, "cap": "roof"})
    hands.key("[", "[", "s")
    hands.wait_until(lambda: hands.mode.trial.run.time > 0.7)
    run = hands.mode.trial.run
    assert run.verdict == "stands" and run.peak / G == pytest.approx(0.05, rel=0.01)
    hands.click_button("How hard", share=0.99)
    hands.wait_until(lambda: run.verdict != "stands")
    hands.key("r")
    assert hands.mode.trial.run.verdict == "stands" and not hands.mode.is_shaking


def test_pause_step_and_slow_motion(testing):
    hands = testing()
    hands.key("space", "s")
    run = hands.mode.trial.run
    hands.wait(0.2)
    assert run.time == 0
    hands.key(".", ".")
    assert run.time == pytest.approx(0.02)
    hands.key("m", "m", "space")
    hands.wait(0.98)
    assert run.time == pytest.approx(0.12)


def test_a_carry_moves_the_table_and_the_camera_goes_with_it(testing):
    hands = testing(carry={"distance_m": 0.3, "turn_deg": 0})
    hands.key("c")
    hands.wait_until(lambda: not hands.mode.trial.is_playing_event)
    scene = hands.mode.scene()
    assert scene.table.position[0] == pytest.approx(0.3, abs=0.02)
    assert np.allclose(scene.seen_table.position, 0)


def test_a_card_follows_the_fingers_and_drops_when_let_go(testing):
    hands = testing()
    run = hands.mode.trial.run
    x, y = hands.viewer.pixel_of(run.poses.position[12])
    hands.mouse.press(x, y)
    card = hands.mode.trial.script.fingers.card
    hands.mouse.move(x + 200, y - 40)
    hands.wait_until(lambda: run.time > 0.8)
    held = run.poses[card].apply(hands.mode.trial.script.fingers.point)
    assert hands.viewer.pixel_of(held) == pytest.approx((x + 200, y - 40), abs=3)
    hands.mouse.release()
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    assert run.poses.position[card, 2] < 0.02 and not run.detector.fallen[card]


def test_a_dragged_table_feels_the_acceleration_that_is_drawn():
    table = LiveTable()
    table.drag_goal = np.array([0.05, -0.02])
    table.decide_until(1.5)
    times = np.arange(300) * KNOT
    path = table.track(times).position
    assert path[-1] == pytest.approx((0.05, -0.02, 0), abs=1e-5)
    assert np.diff(path, 2, axis=0) / KNOT**2 == pytest.approx(table.acceleration(times[2:]), abs=1e-6)
    assert table.support(times).gravity == pytest.approx((0, 0, -G) - table.acceleration(times))


def test_live_loads_agree_with_the_statics(testing):
    hands = testing(hand="perfect")
    run, strength = hands.mode.trial.run, hands.mode.study.strength
    loads = live_loads(run.world.contacts(), len(run.poses))
    # What each floor carries is fixed by the weights; how its walls share that is not.
    assert loads[[0, 5, 10]] == pytest.approx(strength.loads[[0, 5, 10]], rel=0.03)
    hands.key("l")
    assert hands.mode.scene().pins[0].text.startswith("Moves first")


def figures(hands):
    return {row.label: row.value for row in hands.mode.hud().rows if isinstance(row, Readout)}


@pytest.mark.slow
def test_the_castles_limit_and_the_first_cards_are_those_of_check(testing, tilts):
    hands = testing(castle={"storeys": 1, "cap": "none"})
    found = castle_sim.check(hands.mode.document.draft.scenario)
    assert found.castle_limit_g["min"] > 1.2 * found.limit_g["min"]
    for label, limit in (("Strength", found.castle_limit_g), ("First card", found.limit_g)):
        assert figures(hands)[label] == f"{limit['min']:.3f} g towards {limit['direction_deg']:g}°"
    hands.key("l")
    assert hands.mode.scene().pins[0].text == f"Weak point: gives way at {found.castle_limit_g['min']:.3f} g"


def test_with_no_tilt_the_statics_are_shown_as_a_bound(testing, tilts):
    pytest.importorskip("pybullet")
    shown = figures(testing(castle={"storeys": 0}, engine="bullet"))
    assert shown["Strength"] == "run check" and shown["First card"].startswith("at most")


def test_a_knife_edge_is_given_no_figure(testing):
    hands = testing(castle={"parts": [{"card": {"position_mm": [0, 0, 31], "rotation_deg": [90, 0, 0]}}]})
    hands.key("l")
    assert figures(hands)["Strength"] == "A knife edge" and "First card" not in figures(hands)
    assert [pin.text for pin in hands.mode.scene().pins] == ["On a knife edge"]


@pytest.mark.parametrize(("limit_mm", "title"), [(20, "Slid away"), (None, "Stands")])
def test_a_slide_is_told_from_a_fall_at_the_scenarios_limit(testing, limit_mm, title):
    hands = testing(
        castle={"storeys": 0},
        stock={"table_friction": 0.05},
        shake={"motion": "tilt", "rate_g_per_s": 0.1, "duration_s": 1.5},
        slide_limit_mm=limit_mm,
    )
    expected = castle_sim.shake(hands.mode.document.draft.scenario)
    hands.key("n")
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    assert hands.mode.trial.falls()[1] == expected.collapse
    for mode in ("Test", "Replay"):
        hands.click_button(mode)
        if mode == "Replay":
            hands.mode.scrub(hands.mode.timeline.duration)
        assert hands.mode.hud().rows[0].text == title
        assert not {"First fall", "Collapse"} & figures(hands).keys()
        assert ("Slid from" in figures(hands)) == (limit_mm is not None)
        assert "First to fall" not in [pin.text for pin in hands.mode.scene().pins]


def test_a_castle_that_slid_away_is_kept_in_view(testing):
    tilt = {"motion": "tilt", "rate_g_per_s": 0.1}
    hands = testing(castle={"storeys": 0}, stock={"table_friction": 0.1}, shake=tilt)
    hands.key("n")
    hands.wait_until(lambda: hands.mode.trial.is_at_rest)
    end = hands.mode.trial.run.poses.position[0]
    for mode in ("Test", "Replay"):
        hands.click_button(mode)
        hands.wait(5)
        assert Rect(0, 0, *hands.viewer.camera.size).holds(*hands.viewer.pixel_of(end))


def test_a_castle_that_cannot_stand_says_so(testing):
    hands = testing(castle={"parts": [{"tent": {"lean_deg": 40}}]}, stock={"table_friction": 0.1})
    hands.key("s", ".", "n", "l")
    assert hands.mode.hud().rows[0].text == "Unbuildable"
    hands.click_button("Build")
    assert hands.mode.scene().pins[0].text == "This falls"


@pytest.mark.parametrize(("frame_cost", "speed"), [(0.0001, 1.0), (0.015, 0.4), (0.2, 0.2)])
def test_time_slows_when_physics_cannot_keep_up(frame_cost, speed):
    run = Run(set_up(castle_sim.load("karigoya")), Script("stand", Still(100)))
    pacer = Pacer(clock=lambda: run.time / run.frame_s * frame_cost)
    times = [0.0]
    for _ in range(30):
        pacer.tick(run, 0.05)
        times.append(run.time)
    assert pacer.achieved == pytest.approx(speed, rel=0.05)
    longest = max(after - before for before, after in itertools.pairwise(times)) / run.frame_s * frame_cost
    assert longest <= BUDGETS[1] + frame_cost * 1.001


@pytest.mark.parametrize(("frame_cost", "goes_on"), [(0.0001, False), (0.015, True)])
def test_a_heavy_run_goes_on_while_the_picture_is_drawn(frame_cost, goes_on):
    run, threads = Run(set_up(castle_sim.load("karigoya")), Script("stand", Still(100))), set()
    pacer, has_gone_on = Pacer(clock=lambda: run.time / run.frame_s * frame_cost), threading.Event()

    def advance(frames):
        run.advance(frames)
        threads.add(threading.current_thread())
        has_gone_on.set()

    pacer.tick(run, 0.05)
    before = run.time
    with pacer.catching_up(run, advance):
        has_gone_on.wait(30 * goes_on)
    assert (run.time > before) == goes_on and threading.current_thread() not in threads
    assert not any(thread.is_alive() for thread in threads)
    # What it took ahead is not taken again.
    after = run.time
    pacer.tick(run, min(after - before, 0.2))
    assert run.time == after


def test_a_replay_of_several_castles_counts_the_castles_left():
    towers = [{"tower": {"storeys": 1, "at_mm": [-200, 0]}}, {"tent": {"at_mm": [200, 0]}}]
    replay = castle_sim.pull({"castle": {"parts": towers}, "pull": {"card": 9}}, record=True).replay
    shown = figures(Hands(make_viewer(replay)))
    assert replay.result["verdict"] == "collapsed"
    assert shown["Castles left"] == "1 of 2" and "Levels left" not in shown
