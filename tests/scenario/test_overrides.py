import copy
from pathlib import Path

import numpy as np
import pytest

from castle_sim.castle.plan import Tower
from castle_sim.errors import InputError
from castle_sim.scenario import load, parse_setting, record_overrides

TENTS = {"castle": {"parts": [{"tent": {"at_mm": [x, 0]}} for x in (0, 100, 200)]}}
RECORDED = {"shake": {"record": "a.csv", "unit": "gal", "peak_g": 0.2, "duration_s": 5, "direction_deg": 0}}


@pytest.mark.parametrize(
    ("data", "overrides", "expected"),
    [
        ({}, {" Castle.Storeys ": np.int64(6)}, {"castle": {"storeys": 6}}),
        ({"seed": 3}, {"seed": None, "shake.peak_g": None}, {}),
        ({}, {"stock.heki_mm.1": 60}, {"stock": {"heki_mm": [88, 60]}}),
        ({}, {"hand.lean_deg": 2}, {"hand": {"shift_mm": 0.3, "turn_deg": 0.5, "lean_deg": 2}}),
        ({}, {"hand": "shaky", "hand.lean_deg": 0}, {"hand": {"shift_mm": 1, "turn_deg": 2}}),
        ({"castle": {"cap": "roof"}}, {"castle.preset": "issyo"}, {"castle": {"preset": "issyo"}}),
        ({"castle": {"preset": "antei"}}, {"castle.storeys": 3}, {"castle": {"storeys": 3, "cap": "roof"}}),
        ({"castle": {"preset": "issyo"}}, {"castle.cap": "none"}, {"castle": {"storeys": 7, "cap": "none"}}),
        ({}, {"castle.preset": "issyo", "castle.cap": "none"}, {"castle": {"storeys": 7, "cap": "none"}}),
        ({"castle": {"preset": "siote"}}, {"castle.parts": TENTS["castle"]["parts"]}, TENTS),
        (TENTS, {"castle.storeys": 2, "castle.parts": None}, {"castle": {"storeys": 2}}),
        (
            TENTS,
            {
                "castle.parts.0": None,
                "castle.parts.1": None,
                "castle.parts[2].tent.at_mm[1]": 5,
                "castle.parts.3": "floor",
            },
            {"castle": {"parts": [{"tent": {"at_mm": [200, 5]}}, {"floor": {}}]}},
        ),
        ({"shake": {"frequency_hz": 3}}, {"shake.motion": "Tilt"}, {"shake": {"motion": "tilt"}}),
        ({"shake": {"shindo": 5}}, {"shake.peak_g": 0.4}, {"shake": {"motion": "quake", "peak_g": 0.4}}),
        ({"shake": {"motion": "quake", "peak_g": 0.4}}, {"shake.shindo": 5}, {"shake": {"shindo": 5}}),
        ({"shake": {"motion": "rising", "frequency_hz": 3}}, {"shake.shindo": 5}, {"shake": {"shindo": 5}}),
        ({"shake": {"motion": "sine"}}, {"shake.record": "a"}, {"shake": {"record": "a"}}),
        (RECORDED, {"shake.record": "b"}, {"shake": {**RECORDED["shake"], "record": "b"}}),
        (RECORDED, {"shake.motion": "record"}, RECORDED),
        (RECORDED, {"shake.record": None}, {"shake": {"peak_g": 0.2, "duration_s": 5, "direction_deg": 0}}),
        ({"carry": {"distance_m": 3}}, {"carry.record": "a"}, {"carry": {"record": "a"}}),
    ],
)
def test_an_override_does_what_it_says(data, overrides, expected):
    before = copy.deepcopy((data, overrides))
    assert load(data, overrides) == load(expected)
    assert load(data).changed(overrides) == load(expected)
    assert load(load(data).to_dict(), overrides) == load(expected)
    assert (data, overrides) == before


def test_an_override_reaches_inside_a_preset():
    scenario = load({"castle": {"preset": "kitzune"}}, {"castle.parts.0.heap.count": 40})
    assert (scenario.to_plan()[0].count, len(scenario.to_plan())) == (40, 13)


def test_an_override_can_mend_a_file(write):
    assert load(write("castle: {storeys: -1}"), {"castle.storeys": 2}).to_plan() == (Tower(2),)


def test_record_replaces_the_motion_and_other_flags_then_apply(write):
    recorded = load(RECORDED, record_overrides([Path("b.AT2")]))
    assert recorded == load({"shake": {"record": "b.AT2", "direction_deg": 0}})
    flags = {**record_overrides(["b.AT2"]), "shake.peak_g": 0.4}
    scaled = load(write("shake: {shindo: 5, duration_s: 9}", "site/s.yaml"), flags)
    assert scaled == load({"shake": {"record": Path.cwd() / "b.AT2", "peak_g": 0.4}})
    assert record_overrides([]) == {}


def test_changes_keep_the_name_and_the_lines(sample):
    scenario = load(sample).changed({"seed": 1}).changed({"castle.parts.1.floor.turn_deg": 0})
    assert (scenario.name, scenario.to_plan()[1].label) == ("version-1.yaml", "castle.parts[1], line 23")
    assert "version-1.yaml, line 35: pull.card: no" in str(scenario.error("pull.card", "no"))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"castle.storeys": "many"}, "castle.storeys: 'many' is not allowed."),
        ({"castel.storeys": 3}, "castel: unknown key. Did you mean castle?"),
        ({"stock.frction": None}, "stock.frction: unknown key. Did you mean friction?"),
        ({"seed.x": 1}, "seed.x: seed is 0, which has nothing inside it."),
        ({"castle..cap": 1}, "'castle..cap' is not a key."),
        ({"stock.heki_mm.5": 1}, "stock.heki_mm[5]: stock.heki_mm is a list, numbered from 0 to 1."),
        ({"castle.preset": "siote", "castle.storeys": 3}, "castle.storeys: 3 cannot be used with preset"),
        ({"shake.motion": "quake", "shake.frequency_hz": 3}, "shake.frequency_hz: 3 has no effect"),
        ({"seed": {1}}, "seed: a set cannot be used here"),
    ],
)
def test_a_bad_override_is_blamed_on_its_key_and_not_on_the_file(overrides, message):
    with pytest.raises(InputError) as error:
        load("tower", overrides)
    assert str(error.value).startswith(message)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a.b=3", 3),
        (" a.b = -1e-3 ", -0.001),
        ("a.b=none", "none"),
        ("a.b=null", None),
        ("a.b=[1, 2]", [1, 2]),
        ("a.b={lean_deg: 2}", {"lean_deg": 2}),
        ("a.b=C:\\x=1 #2.AT2", "C:\\x=1 #2.AT2"),
    ],
)
def test_settings_are_read_as_meant(text, value):
    assert parse_setting(text) == ("a.b", value)


@pytest.mark.parametrize("text", ["a.b", "a.b=", "=3", "a.b=[1"])
def test_a_malformed_setting_is_refused(text):
    with pytest.raises(InputError, match=r"KEY=VALUE|^a\.b: this is not valid YAML"):
        parse_setting(text)


@pytest.mark.parametrize(
    ("source", "key", "meant"),
    [
        ("pyramid", "storeys", "Did you mean castle.parts.0.pyramid.levels?"),
        ("grid", "storeys", "Did you mean castle.parts.0.grid.storeys?"),
        ("yakata", "cap", "Did you mean castle.parts.0.tower.cap"),
        ({"castle": {"preset": "kitzune"}}, "storeys", "Change those under castle.parts."),
    ],
)
def test_a_towers_key_does_not_replace_another_castle(source, key, meant):
    with pytest.raises(InputError) as refusal:
        load(source, {f"castle.{key}": 3})
    assert meant in str(refusal.value)
