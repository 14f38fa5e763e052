"""Castles' names, and parts that are given as Python objects."""

import pytest

from castle_sim import (
    Floor,
    Grid,
    Heap,
    InputError,
    Pyramid,
    Single,
    Tent,
    Tower,
    Weight,
    load,
    save_scenario,
)
from castle_sim.building.builder import drawn

OBJECTS = {
    "pyramid": (Pyramid(levels=2, at=(0.1, 0)), {"levels": 2, "at_mm": [100, 0]}),
    "grid": (Grid(cells=(1, 2), name="Keep"), {"cells": [1, 2], "name": "Keep"}),
    "tower": (Tower(storeys=2), {"storeys": 2}),
    "floor": (Floor(kind="heki"), {"card": "heki"}),
    "tent": (Tent(), {}),
    "card": (Single(position=(0, 0, 0.01)), {"position_mm": [0, 0, 10]}),
    "heap": (Heap(count=3), {"count": 3}),
}


def names(*parts):
    scenario = load({"castle": {"parts": list(parts)}})
    return drawn(scenario.to_plan(), scenario.to_stock()).castle().names


@pytest.mark.parametrize("kind", OBJECTS)
def test_a_part_is_read_as_its_keys_are_wherever_it_is_given(kind):
    part, keys = OBJECTS[kind]
    plan = load({"castle": {"parts": [{kind: keys}]}}).to_plan()
    ways = [load(part), load([part]), load({"castle": {"parts": [part]}}), load({"castle": part})]
    ways += [load("tower.yaml", {"castle.parts": [part]}), load(Tent()).changed({"castle.parts.0": part})]
    assert [way.to_plan() for way in ways] == [plan] * len(ways)


def test_objects_and_keys_mix():
    mixed = load([{"floor": {}}, Weight(0.02)])
    assert mixed.to_plan() == load({"castle": {"parts": [Floor(), {"weight": {"grams": 20}}]}}).to_plan()


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (Pyramid(levels=0), "levels"),
        (Tent(at="here"), "Tent cannot"),
        (Tent, "cannot"),
        ("towr", "mean tower"),
    ],
)
def test_a_bad_part_is_refused_by_its_place(part, words):
    with pytest.raises(InputError, match=rf"castle\.parts\[0\].*{words}"):
        load({"castle": {"parts": [part]}})


def test_any_part_names_its_castle_and_parts_that_touch_share_their_names():
    assert names(Tent(), Tent(at=(0.2, 0), name="Hut")) == {1: "Hut"}
    assert names(Floor(name="Keep"), Tent(name="Keep"), {"tent": {"at_mm": [200, 0], "name": 2024}}) == {
        0: "Keep",
        1: "2024",
    }
    assert names(Floor(name="Base"), Tent(name="Top")) == {0: "Base and Top"}


@pytest.mark.parametrize("name", ["", "two\nlines", "\x1b[31m", "x" * 61])
def test_a_name_is_one_short_line(name):
    with pytest.raises(InputError, match="one line of 1 to 60"):
        load({"castle": {"parts": [{"tent": {"name": name}}]}})


def test_a_name_is_saved_as_it_was_typed(tmp_path):
    save_scenario(Pyramid(name="Class 3B: </b>姫路城"), tmp_path / "named.yaml")
    assert load(tmp_path / "named.yaml").to_plan()[0].name == "Class 3B: </b>姫路城"
