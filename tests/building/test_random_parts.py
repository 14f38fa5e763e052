"""Any list of parts is refused clearly, or starts with no overlap and never diverges."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import castle_sim
from castle_sim.building.builder import OVERLAP_ALLOWED, Builder
from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.errors import InputError
from castle_sim.physics.solver.world import RigidWorld

# Round numbers make cards meet exactly, which is where geometry goes wrong.
coordinate = st.sampled_from([0, -32.5, 32.5]) | st.floats(-120, 120)
angle = st.sampled_from([0, 90]) | st.floats(0, 360)
kind = st.sampled_from([kind.value for kind in Kind])
hands = st.sampled_from(["perfect", "steady", "shaky"])


def part(name, **keys):
    return st.fixed_dictionaries({name: st.fixed_dictionaries(keys)})


place = {"at_mm": st.tuples(coordinate, coordinate), "turn_deg": angle}
part_lists = st.lists(
    part("floor", card=kind, **place)
    | part("tent", card=st.sampled_from(["heki", "gamen"]), lean_deg=st.none() | st.floats(1, 80), **place)
    | part("tower", storeys=st.integers(1, 2), cap=st.sampled_from(["none", "roof", "karigoya"]), **place)
    | part("heap", count=st.integers(1, 4), size_mm=st.just((150, 150)))
    | part(
        "card",
        card=kind,
        position_mm=st.tuples(coordinate, coordinate, st.floats(0.15, 200)),
        rotation_deg=st.tuples(angle, angle, angle),
    ),
    min_size=1,
    max_size=6,
)


class WatchedWorld(RigidWorld):
    """Notes how deep each card starts inside the cards, as they lie by then, or inside the table."""

    def __init__(self):
        super().__init__(0.6, 0.5)
        self.shapes, self.depths = [], []

    def add(self, shape, pose, material=None):
        card = Boxes.of([shape], Poses.stack([pose]))
        inside_cards = deepest_overlap(card, Boxes.of(self.shapes, self.poses()))[0]
        self.depths.append(max(inside_cards, -card.bounds[0][:, 2].min()))
        self.shapes.append(shape)
        return super().add(shape, pose, material)


def names_a_part(error):
    return re.search(r"castle\.parts\[\d\]: this .* starts .* mm inside .*Move it clear", str(error))


@pytest.mark.slow
@given(part_lists, hands)
@settings(max_examples=35)
def test_no_card_starts_inside_another(parts, hand):
    scenario, world = castle_sim.load({"castle": {"parts": parts}, "hand": hand}), WatchedWorld()
    Builder(scenario.to_stock(), world, scenario.to_hand()).place(scenario.to_plan())
    assert max(world.depths) <= OVERLAP_ALLOWED


@given(part_lists, hands)
@settings(max_examples=25)
def test_parts_are_refused_by_name_or_run_without_diverging(parts, hand):
    try:
        result = castle_sim.stand({"castle": {"parts": parts}, "hand": hand}, 0.3)
    except InputError as error:
        assert names_a_part(error)
    else:
        assert result.verdict != "diverged"
        assert result.verdict != "unbuildable" or "castle.parts[" in result.notes[-1]


@pytest.mark.slow
@given(part_lists)
@settings(max_examples=15)
def test_check_answers_for_any_parts(parts):
    try:
        found = castle_sim.check({"castle": {"parts": parts}}, directions=2)
    except InputError as error:
        assert names_a_part(error)
    else:
        json.dumps(found.to_dict(), allow_nan=False)
        assert 0 <= found.strength.min_g <= 0.5
        assert found.stands or "castle.parts[" in found.problems[-1]
