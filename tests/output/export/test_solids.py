import numpy as np
import pytest
import trimesh

from castle_sim import export
from castle_sim.cards.mesh import shape_mesh
from castle_sim.cards.shapes import card_shape


@pytest.mark.parametrize("suffix", [".stl", ".obj"])
@pytest.mark.parametrize(("unit", "per_metre"), [(None, 1000), ("m", 1), (" IN", 1 / 0.0254)])
def test_a_solid_has_the_castles_size_in_the_unit_that_it_names(castle, tmp_path, suffix, unit, per_metre):
    path = export(castle, tmp_path / f"castle{suffix}", unit=unit).path
    mesh = trimesh.load_mesh(path, process=False)
    volume = sum(shape_mesh(card_shape(card.kind, castle.stock)).volume for card in castle.cards)
    assert mesh.bounds[:, 2] / per_metre == pytest.approx([0, castle.height], abs=1e-4)
    assert mesh.volume / per_metre**3 == pytest.approx(volume, rel=1e-3)
    assert f"unit: {(unit or 'mm').strip().lower()};".encode() in path.read_bytes()[:80]


@pytest.mark.parametrize("frame", [0, -1])
def test_an_obj_names_each_card_and_places_it_at_the_time_asked(replay, tmp_path, frame):
    path = export(replay, tmp_path / "run.obj", time=replay.times[frame] or None).path
    objects = [part.splitlines() for part in path.read_text().split("\no ")[1:]]
    assert [lines[0] for lines in objects] == [f"card_{card.id:04d}_{card.kind}" for card in replay.cards]
    for card, lines in zip(replay.cards, objects, strict=True):
        vertices = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
        expected = replay.poses[frame, card.id].apply(
            shape_mesh(card_shape(card.kind, replay.stock)).vertices
        )
        np.testing.assert_allclose(vertices, 1000 * expected, atol=1e-6)
