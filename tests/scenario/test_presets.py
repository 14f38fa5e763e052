from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from castle_sim.cards.simegu import seats
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Floor, Heap, Tent, card_count, pieces
from castle_sim.errors import InputError
from castle_sim.scenario import bundled_scenarios, find, load
from castle_sim.scenario.castle import Preset
from castle_sim.units import MM

KITS = {
    "karigoya": (0, 1, 0, 2),
    "antei": (2, 0, 0, 4),
    "siote": (4, 1, 0, 18),
    "nanatsu": (6, 1, 0, 26),
    "issyo": (7, 1, 0, 30),
    "kentikussi": (9, 7, 6, 50),
    "keudzyou": (18, 18, 12, 102),
    "yakata": (4, 18, 12, 80),
    "spire": (16, 1, 0, 66),
    "kitzune": (0, 6, 0, 102),
}


def preset(name):
    return pieces(load({"castle": {"preset": name}}).to_plan(), Stock.of())


@pytest.mark.parametrize("name", KITS)
def test_a_preset_uses_its_exact_kit(name):
    kit = Counter()
    for piece in preset(name):
        kit[Kind.HEKI if isinstance(piece, Heap) else piece.kind] += card_count(piece)
    assert tuple(kit[kind] for kind in Kind) == KITS[name]


def test_kentikussis_side_tents_sit_in_the_narrow_span_on_the_inner_side():
    offset = seats(Kind.SMALL_YANEGAE, Stock.of())[1].x
    sides = [
        piece.at[0] for piece in preset("kentikussi") if isinstance(piece, Tent) and abs(piece.at[0]) > 0.05
    ]
    assert sides == pytest.approx([offset - 112 * MM, 112 * MM - offset] * 3, abs=0.01 * MM)


def test_kitzune_is_a_heap_and_then_six_karigoya_of_fours():
    heap, *others = preset("kitzune")
    floors, tents = others[:6], others[6:]
    assert heap.count == 90 and all(isinstance(floor, Floor) for floor in floors)
    assert [(tent.at, tent.values) for tent in tents] == [(floor.at, (4, 4)) for floor in floors]


@pytest.mark.parametrize("name", bundled_scenarios())
def test_a_bundled_scenario_is_described_and_is_its_own_preset(name):
    assert 10 < len(bundled_scenarios()[name]) < 110
    if name in get_args(Preset):
        scenario = load(f"{name}.yaml")
        as_preset = scenario.changed({"castle.preset": name})
        assert scenario.with_plan(as_preset.to_plan()) == scenario.with_plan(scenario.to_plan())


def test_a_bare_absent_name_finds_a_bundled_scenario(capsys):
    Path("tower").mkdir()  # As after a batch with --out tower.
    for name in ("tower", "tower.yaml", "Tower.YAML", Path("tower.yaml")):
        path, is_bundled = find(name)
        assert is_bundled and path.is_file() and load(name).name == "tower.yaml"
    assert capsys.readouterr() == ("", "")


def test_the_users_own_file_wins(write):
    write("seed: 5", "tower.yaml")
    assert find("tower.yaml") == find("tower") == (Path("tower.yaml"), False)
    assert load("tower.yaml").seed == 5


def test_a_name_with_a_folder_is_never_bundled():
    with pytest.raises(InputError, match="no such file"):
        load("./tower.yaml")


def test_an_unknown_name_lists_the_bundled_ones():
    with pytest.raises(InputError, match=r"towr\.yaml: no such file\. Did you mean tower\? .*kitzune"):
        load("towr.yaml")
