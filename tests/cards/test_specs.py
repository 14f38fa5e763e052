import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import castle_sim
from castle_sim.building.builder import Builder
from castle_sim.cards.art import card_face
from castle_sim.cards.material import Material
from castle_sim.cards.mesh import shape_mesh
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.castle.plan import Floor, Tent
from castle_sim.castle.walls import find_tents
from castle_sim.errors import InputError
from castle_sim.motion.signals import Rising
from castle_sim.physics.engines import installed_engines, make_world
from castle_sim.simulation.events import ShakeScript, run_script
from castle_sim.simulation.stage import Stage
from castle_sim.units import DEG, MM, G

INDEX = CardSpec("index", (127 * MM, 76 * MM), 0.5 * MM, 0.18, Material(0.45, 0.2, (3e-3, 3e-3)))
STOCK = Stock.of().with_cards(INDEX)


def built(plan, engine="native"):
    builder = Builder(STOCK, make_world(engine, STOCK.friction, STOCK.table_friction))
    builder.place(plan)
    return Stage.of(builder, engine)


def test_a_fifth_kind_leaves_the_games_four_as_they_are():
    assert list(STOCK.specs) == [*Kind, INDEX.kind] and len(Kind) == len(STOCK.sizes) == 4
    assert Kind.named("heki") is Kind.HEKI
    assert pickle.loads(pickle.dumps(INDEX.kind)) is Kind.named("index")
    assert (INDEX.kind.label, INDEX.kind.value) == ("index card", "index")
    with pytest.raises(ValueError, match="index"):
        Kind("index")


def test_it_has_its_own_size_weight_and_plain_face():
    assert card_shape(INDEX.kind, STOCK).mass == pytest.approx(0.127 * 0.076 * 0.18)
    assert shape_mesh(card_shape(INDEX.kind, STOCK)).extents / MM == pytest.approx((127, 76, 0.5))
    assert card_face(INDEX.kind, 0, STOCK, pixels_per_mm=1).size == (127, 76)


def test_it_is_built_shaken_saved_and_read_back(tmp_path):
    stage = built((Floor(Kind.LARGE_YANEGAE, (0.3, 0)), Floor(INDEX.kind), Tent(INDEX.kind)))
    assert not stage.fallen.any() and stage.castle.kit[INDEX.kind] == 3
    assert [tent.walls for tent in find_tents(stage.castle)] == [(2, 3)]
    assert stage.castle.height / MM == pytest.approx(0.5 + 127 * math.cos(STOCK.lean), abs=0.3)
    result = run_script(stage, ShakeScript(Rising(0.5 * G, 2.0, 0.3 * G, 0.0)), record=True)
    castle_sim.save_replay(result.replay, tmp_path / "index.replay")
    again = castle_sim.load_replay(tmp_path / "index.replay")
    assert (again.stock, again.cards) == (STOCK, result.replay.cards)
    assert again.cards[3].kind is INDEX.kind
    assert np.allclose(again.poses.position, result.replay.poses.position, atol=1e-6)
    assert again.history().keys() == result.history().keys()


@pytest.mark.parametrize("engine", installed_engines())
def test_each_card_slides_by_its_own_friction(engine):
    stage = built((Floor(Kind.GAMEN, (0.3, 0)), Floor(INDEX.kind)), engine)
    run_script(stage, ShakeScript(Rising(0.5 * G, 2.0, 0.35 * G, 90 * DEG)))  # Between 0.2 and 0.5.
    moved = np.linalg.norm(stage.poses().position - stage.castle.poses.position, axis=1) / MM
    assert moved[0] < 0.1 and moved[1] > 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: STOCK.with_cards(INDEX), "already has a card named 'index'"),
        (lambda: Stock.of().with_cards(replace(INDEX, name="heki")), "already has a card named 'heki'"),
        (lambda: replace(INDEX, name="../x"), "cannot name a card"),
        (lambda: replace(INDEX, thickness=0), "must be over 0"),
        (lambda: Stock.of().size(Kind.named("ticket")), "no card 'ticket'"),
    ],
)
def test_a_bad_spec_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_default_material_is_exactly_as_stiff_as_the_default_stock():
    assert Material(0.5, 0.5).stiffness == Stock.of().stiffness
