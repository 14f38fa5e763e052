import json
import pickle
import shutil
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from castle_sim.cards.stock import Kind, Stock, default_settings
from castle_sim.castle.plan import HANDS, Floor, Hand, Heap, Single, Tent, Tower
from castle_sim.errors import InputError
from castle_sim.files import bundled
from castle_sim.motion.signals import Rising, Sine, Tilt
from castle_sim.scenario import json_schema, load, save_scenario
from castle_sim.simulation.loop import Run, Script
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG, MM, G


def shake(seed=0, **keys):
    return load({"shake": keys}).shake_motion(np.random.default_rng(seed), 90 * DEG)


def peak_g(motion, axis=1):
    return np.abs(motion.acceleration(np.arange(0, motion.duration, 0.005))[:, axis]).max() / G


def unlabelled(plan):
    return [replace(part, label="") for part in plan]


def test_every_key_has_a_default():
    scenario = load({})
    assert (scenario.seed, scenario.engine, scenario.step_ms, scenario.name) == (
        0,
        "native",
        None,
        "scenario",
    )
    assert scenario.to_plan() == (Tower(storeys=4, cap="karigoya", label="tower"),)
    assert scenario.to_stock() == Stock.of()
    assert scenario.to_hand() == HANDS["steady"]
    assert scenario.to_dict()["stock"] | {"stiffness_mnm": [13, 6]} == default_settings()
    assert scenario.to_dict()["pull"] == {"speed_mm_s": 100, "max_force_n": 0.5}
    assert load("tower") == scenario


def test_the_version_1_sample_opens_and_means_the_same(sample):
    scenario = load(sample)
    assert scenario.to_plan() == (
        Tower(2, "none", False, "parallel", (0, 10 * MM), 45 * DEG, "castle.parts[0], line 22"),
        Floor(Kind.SMALL_YANEGAE, (200 * MM, 0), 90 * DEG, None, "castle.parts[1], line 23"),
        Tent(Kind.HEKI, (200 * MM, 0), 90 * DEG, 20 * DEG, (3, 4), "castle.parts[2], line 24"),
        Single(Kind.HEKI, (0, 190 * MM, 0.16 * MM), (0, 0, 30 * DEG), 2, "castle.parts[3], line 25"),
        Heap(5, (-400 * MM, 0), (200 * MM, 150 * MM), "castle.parts[4], line 26"),
    )
    assert scenario.to_hand() == Hand(1 * MM, 2 * DEG, 4 * DEG)
    stock = scenario.to_stock()
    assert astuple(stock)[:8] == pytest.approx((0.55, 0.45, 32e-5, 0.31, 17 * DEG, 27 * DEG, 0.0035, 0.009))
    assert stock.size(Kind.GAMEN) == pytest.approx((0.122, 0.087))
    assert scenario.shake_motion(None) == Rising(0.05 * G, 1.5, 0.8 * G, 45 * DEG, 12)
    assert (scenario.name, scenario.engine, scenario.pull.card) == ("version-1.yaml", "bullet", 17)


def test_a_card_with_no_position_lies_on_the_table():
    (card,) = load({"stock": {"thickness_mm": 0.5}, "castle": {"parts": ["card"]}}).to_plan()
    assert card.position == pytest.approx((0, 0, 0.25 * MM))


def test_each_motion_has_its_own_defaults():
    assert shake() == Rising(0.1 * G, 2, 2 * G, 90 * DEG, None)
    assert shake(motion="tilt") == Tilt(0.02 * G, 2 * G, 90 * DEG, None)
    assert shake(motion="sine") == Sine(0.3 * G, 2, 90 * DEG, 10)
    assert shake(motion="sine", peak_g=0).peak == 0


def test_a_quake_is_seeded_and_scaled():
    quakes = [shake(seed, motion="quake", peak_g=0.2, duration_s=8) for seed in (1, 1, 2)]
    first, again, other = (quake.acceleration(np.linspace(0, 8, 50)) for quake in quakes)
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert max(peak_g(quakes[0], 0), peak_g(quakes[0], 1)) == pytest.approx(0.2, rel=0.01)
    assert peak_g(shake(shindo=6)) > 5 * peak_g(shake(shindo=4))


def test_a_carry_follows_its_keys(write_record):
    def carry(**keys):
        return load({"carry": keys}).carry_motion(np.random.default_rng(0))

    assert carry(distance_m=5).duration > carry().duration
    assert peak_g(carry(style="hurried"), 2) > peak_g(carry(), 2)
    assert "walk.AT2" in carry(record=write_record("walk.AT2")).describe()


def test_a_record_is_found_beside_its_scenario_from_any_folder(write, write_record, monkeypatch):
    write_record("site/data/a.AT2")
    scenario = load(write("shake: {record: data\\a.AT2, duration_s: 1}", "site/s.yaml"))
    monkeypatch.chdir("site/data")
    motion = scenario.shake_motion(None, 90 * DEG)
    assert (motion.duration, peak_g(motion)) == pytest.approx((1, 0.25), rel=1e-3)


def test_a_missing_record_is_blamed_on_its_line(write):
    scenario = load(write("shake:\n  record: gone.AT2"))
    for use in (scenario.with_records_loaded, lambda: scenario.shake_motion(None)):
        with pytest.raises(InputError, match=r"s\.yaml, line 2: shake\.record: .*gone\.AT2: cannot read"):
            use()


def test_loaded_records_travel_with_the_scenario(write_record):
    scenario = load({"shake": {"record": write_record("data/a.AT2")}})
    pickled = pickle.dumps(scenario.with_records_loaded())
    shutil.rmtree("data")
    motion = (
        pickle.loads(pickled)
        .changed({"shake.time_scale": 2, "shake.peak_g": 0.5})
        .shake_motion(None, 90 * DEG)
    )
    assert (motion.duration, peak_g(motion)) == pytest.approx((4, 0.5), rel=1e-3)
    with pytest.raises(InputError):
        scenario.shake_motion(None)


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"castle.preset": "kitzune", "hand": {}, "shake.motion": "tilt"},
        {"castle": {"storeys": 0}, "hand": "shaky", "shake.motion": "quake", "shake.shindo": 5},
        {"shake.record": ["a.AT2", "1e3"], "shake.unit": "gal", "carry.record": "walks/b.csv"},
    ],
)
def test_a_scenario_survives_json_pickle_and_saving(sample, overrides):
    scenario = load(sample, overrides)
    assert load(json.loads(json.dumps(scenario.to_dict()))) == scenario
    assert hash(pickle.loads(pickle.dumps(scenario))) == hash(scenario)
    Path("elsewhere").mkdir()
    save_scenario(scenario, "elsewhere/saved.yaml")
    assert load("elsewhere/saved.yaml") == scenario


def test_saving_writes_only_what_differs():
    plan = (Floor(), Tent(at=(-32.5 * MM, 0), turn=90 * DEG))
    save_scenario(load("tower", {"shake.record": "data/a.AT2"}).with_plan(plan), "saved.yaml")
    assert Path("saved.yaml").read_text().splitlines() == [
        "version: 1",
        "castle:",
        "  parts:",
        "    - floor: {}",
        "    - tent: {at_mm: [-32.5, 0], turn_deg: 90}",
        "shake:",
        "  record: [data/a.AT2]",
        "  motion: record",
    ]


def test_a_failed_save_leaves_nothing():
    with pytest.raises(InputError, match="cannot write"):
        save_scenario(load({}), "absent/saved.yaml")
    assert list(Path().iterdir()) == []


def test_a_plan_round_trips(sample):
    plan = load(sample).to_plan()
    scenario = load("tower", {"seed": 3}).with_plan(plan)
    assert unlabelled(scenario.to_plan()) == unlabelled(plan)
    assert (scenario.seed, scenario.to_plan()[1].label) == (3, "castle.parts[1]")


def test_a_scenario_cannot_be_changed_in_place():
    with pytest.raises(ValidationError, match="frozen"):
        load({}).shake.peak_g = 1


def test_the_published_schema_is_current():
    assert json.loads((bundled("assets") / "scenario.schema.json").read_text("utf-8")) == json_schema()


def test_the_schema_describes_every_key_with_standard_keywords():
    schema = json_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, key in section.get("properties", {}).items():
            assert "description" in key or "$ref" in json.dumps(key), name
    assert not any(f'"{bound}":' in json.dumps(schema) for bound in ("ge", "gt", "le", "lt"))


def test_a_motion_that_awaits_its_direction_is_described_but_not_played():
    motion = load({}).shake_motion(None)
    assert motion.describe() == "2 Hz sine rising by 0.1 g/s, in the weakest direction"
    with pytest.raises(InputError, match="weakest direction"):
        Run(set_up(load("karigoya")), Script("shake", motion))
