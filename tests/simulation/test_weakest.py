import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import castle_sim
from castle_sim import Rising, Script
from castle_sim.cli import main
from castle_sim.simulation import weakest
from castle_sim.simulation.check import check_design
from castle_sim.simulation.stage import set_up
from castle_sim.simulation.tilting import tilt_limits
from castle_sim.units import G

QUICK = {"shake": {"rate_g_per_s": 0.2}, "blow": {"rate_m_s2": 0.3}}


def built(part, turn_deg=0, **keys):
    return castle_sim.load(QUICK | {"castle": {"parts": [{part: {**keys, "turn_deg": turn_deg}}]}})


def off_by(degrees, expected):
    return abs(math.remainder(degrees - expected, 180))


def test_check_tilts_a_castle_once_for_directions_that_mirror_each_other(monkeypatch):
    tilted = []
    monkeypatch.setattr(
        "castle_sim.simulation.check.tilt_limits", lambda *given: tilted.append(1) or tilt_limits(*given)
    )
    check_design(castle_sim.load("karigoya"))
    assert 0 < len(tilted) < 8


def test_castles_that_only_mirror_each_other_keep_their_own_limits():
    def loaded_aside(sign):
        tents = [{"tent": {"at_mm": [x, sign * 200]}} for x in (-30, 30)]
        weight = {"weight": {"at_mm": [0, sign * 212], "grams": 10}}
        return [*tents, {"floor": {"at_mm": [0, sign * 200]}}, weight]

    found = castle_sim.check({"bending": False, "castle": {"parts": loaded_aside(1) + loaded_aside(-1)}})
    north, south = (one.castle_by_direction for one in found.strength.castles)
    assert north[90] > 1.2 * north[270]
    assert [south[270], south[90]] == pytest.approx([north[90], north[270]], rel=0.05)


def test_kinds_of_one_size_do_not_mirror_each_other():
    def directions(second):
        cards = {
            name: {"size_mm": [90, 60], "stiffness_mnm": mnm} for name, mnm in (("limp", 1), ("firm", 9))
        }
        tents = [{"tent": {"card": card, "at_mm": [0, y]}} for card, y in (("limp", -50), (second, 50))]
        castle = set_up(
            {"bending": False, "hand": "perfect", "cards": cards, "castle": {"parts": tents}}
        ).castle
        return weakest.distinct_directions(castle)

    assert len(directions("firm")) == len(directions("limp")) + 1


def test_a_karigoya_is_shaken_across_its_ridge_and_the_result_says_so():
    result = castle_sim.shake("karigoya", record=True)
    assert (result.verdict, result.direction_deg) == ("collapsed", 0)
    assert result.collapse.peak_g == pytest.approx(0.2, abs=0.025)  # One swing of the table.
    assert result.motion.endswith("towards 0°, its weakest direction")
    assert result.replay.result["direction_deg"] == 0
    given = castle_sim.shake(castle_sim.load("karigoya", {"shake.direction_deg": 0}))
    assert given.collapse == result.collapse and given.motion.endswith("towards 0°")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("event", "scenario"),
    [
        ("shake", built("tower", storeys=2)),
        ("shake", built("tower", 37, storeys=2, quarter_turn=False)),
        ("shake", built("pyramid", 70, levels=2)),
        ("blow", built("tower", storeys=0)),
        ("blow", built("pyramid", 20, levels=2)),
    ],
)
def test_the_direction_found_is_among_the_weakest_of_a_sweep(event, scenario):
    def collapse_s(direction):
        aimed = scenario.changed(
            {"hand": "perfect", f"{event}.direction_deg": direction, f"{event}.duration_s": 8}
        )
        collapse = getattr(castle_sim, event)(aimed, until_verdict=True).collapse
        return collapse.time_s if collapse else math.inf

    # A pyramid collapses when its fallen top strikes the rest, so the very least of a sweep is luck.
    assert collapse_s("weakest") < 1.1 * sorted(map(collapse_s, range(0, 360, 24)))[3]


@pytest.mark.parametrize("event", [castle_sim.shake, castle_sim.blow])
@pytest.mark.parametrize("turn", [22.5, 130, -75])
def test_the_direction_turns_with_the_castle(event, turn):
    plain, turned = (event(built("tower", angle, storeys=0), until_verdict=True) for angle in (0, turn))
    assert off_by(turned.direction_deg, plain.direction_deg + turn) < 1
    assert turned.collapse.time_s == pytest.approx(plain.collapse.time_s, rel=0.1)


def test_a_wind_is_worst_from_the_side_and_not_square_on():
    square_on = built("tower", storeys=0).changed({"blow.direction_deg": 0})
    assert castle_sim.blow(built("tower", storeys=0)).collapse.speed_m_s < (
        0.7 * castle_sim.blow(square_on).collapse.speed_m_s
    )


def test_a_motion_that_fells_nothing_goes_the_way_that_moves_the_cards_most():
    gentle = built("tower", 90, storeys=0).changed(
        {"shake": {"motion": "sine", "peak_g": 0.1, "duration_s": 1}}
    )
    result = castle_sim.shake(gentle)
    assert result.verdict == "stands" and off_by(result.direction_deg, 90) == 0


def test_a_design_is_searched_once_for_all_seeds_and_hands(monkeypatch):
    searches, search = [], weakest.find_weakest_direction
    monkeypatch.setattr(
        weakest, "find_weakest_direction", lambda *given: searches.append(1) or search(*given)
    )
    design, times = built("tower", 11, storeys=0), []
    for changes in ({"seed": 1}, {"seed": 2, "hand": "shaky"}):
        castle_sim.shake(design.changed(changes), progress=lambda run: times.append(run.time))
        assert times == sorted(times), "the search's own runs are not shown"
        times.clear()
    assert len(searches) == 1


@pytest.mark.parametrize(("axes", "direction"), [((1, 0), 0), ((0, 1), 90), ((1, 1), 135), ((1, None), 90)])
def test_a_record_is_aimed_only_if_it_runs_along_one_line(tmp_path, axes, direction):
    times = np.arange(0, 1.5, 0.01)
    x, y = (0.3 * (np.cos(12 * times) if size is None else size * np.sin(12 * times)) for size in axes)
    header = "time (s),x (g),y (g)"
    np.savetxt(tmp_path / "a.csv", np.column_stack([times, x, y]), delimiter=",", header=header, comments="")
    result = castle_sim.shake(castle_sim.load("karigoya", {"shake.record": str(tmp_path / "a.csv")}))
    assert off_by(result.direction_deg, direction) == 0
    assert ("weakest" in result.motion) == (None not in axes)


@pytest.mark.parametrize("given", [{}, {"direction_deg": "weakest"}, {"direction_deg": 30}])
def test_a_quake_keeps_its_direction_or_its_lack_of_one_in_a_file(tmp_path, given):
    scenario = castle_sim.load(
        {"castle": {"storeys": 0}, "shake": {"motion": "quake", "duration_s": 1, **given}}
    )
    castle_sim.save_scenario(scenario, tmp_path / "a.yaml")
    assert castle_sim.load(tmp_path / "a.yaml") == scenario == castle_sim.load(scenario.to_dict())
    ending = {None: "towards 90°", "weakest": "its weakest direction", 30: "towards 30°"}
    assert castle_sim.shake(scenario).motion.endswith(ending[given.get("direction_deg")])


def test_a_simulation_shakes_blows_and_tilts_the_weakest_way():
    scenario = built("tower", 40, storeys=0)
    for start, expected in [
        (castle_sim.Simulation.shake, 40),
        (castle_sim.Simulation.blow, castle_sim.blow(scenario).direction_deg),
        (lambda sim: sim.tilt(5, "weakest"), 40),
    ]:
        sim = castle_sim.Simulation(scenario)
        start(sim)
        sim.step()
        assert off_by(sim.result().direction_deg, expected) < 1e-6


def test_check_finds_the_weak_side_of_a_turned_castle():
    plain, turned = (castle_sim.check(built("tower", angle, storeys=0)).castle_limit_g for angle in (0, 22.5))
    assert off_by(turned["direction_deg"], 22.5) == 0 and len(plain["by_direction"]) == 8
    assert turned["min"] == pytest.approx(plain["min"], rel=0.02)


@pytest.mark.parametrize(
    ("line", "direction"),
    [("shake --direction Weakest", 0), ("shake --direction -30", -30), ("stand --seconds 0.1", None)],
)
def test_the_command_takes_an_angle_or_the_word(line, direction):
    done = CliRunner().invoke(main, [*line.split(), "karigoya", "--json"])
    assert json.loads(done.stdout)["direction_deg"] == direction


def test_any_other_word_is_refused():
    with pytest.raises(
        castle_sim.InputError, match=r"blow.direction_deg: 'weak' .* weakest.*number|number.*weakest"
    ):
        castle_sim.load({"blow": {"direction_deg": "weak"}})


def test_an_amplitude_sets_a_sine_and_is_given_with_its_fall():
    scenario = castle_sim.load("karigoya", {"shake.peak_g": 0.1}).changed({"shake.amplitude_mm": 20})
    fall = castle_sim.shake(scenario).collapse
    assert fall.amplitude_mm == pytest.approx(20, rel=1e-3)
    assert fall.peak_g == pytest.approx(0.020 * (4 * math.pi) ** 2 / G, rel=1e-3)
    assert scenario.changed({"shake.peak_g": 0.2}).shake.motion == "sine"
    assert castle_sim.shake(scenario.changed({"shake.motion": "tilt"})).collapse.amplitude_mm is None
    for keys, problem in [({"peak_g": 1}, "only one of them"), ({"frequency_hz": 50}, "Allowed: up to 1.99")]:
        with pytest.raises(castle_sim.InputError, match=problem):
            castle_sim.load({"shake": {"amplitude_mm": 20, **keys}})


@pytest.mark.parametrize(
    ("rates", "by_axis", "weakest_deg"),
    [
        ({0: 0.8, 90: 0.2, 180: 0.2, 270: 2.0}, False, 0),
        ({0: 0.4, 90: 0.25, 180: 0.4, 270: 2.0}, True, 90),  # Its mirrored run makes up for an unlucky one.
        ({0: 2.0, 90: 0.5, 180: 0.1, 270: 0.5}, True, 90),  # One lucky run does not decide.
        ({0: 1.0, 90: 0.2, 180: 2.0, 270: 0.2}, True, 180),
    ],
)
def test_an_axis_is_judged_by_the_mean_of_its_two_runs(rates, by_axis, weakest_deg):
    def script_towards(direction):
        rate = rates[round(math.degrees(direction))] * G
        return Script("shake", Rising(rate=rate, frequency=2.0, peak=2 * G, direction=direction))

    stage = set_up(castle_sim.load("tower", {"hand": "perfect"}))
    assert weakest.find_weakest_direction(stage, script_towards, by_axis=by_axis) == math.radians(weakest_deg)
