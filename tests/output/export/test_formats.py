import math

import pytest

import castle_sim
from castle_sim import InputError, export

KARIGOYA = {"castle": {"storeys": 0}}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.fbx", {}, r"must end in one of \.html"),
        ("out.gif", {}, "use render"),
        ("out.glb", {"unit": "mm"}, r"'unit' is only for \.stl, \.obj"),
        ("out.pdf", {"time": 0.0}, "'time' is only for"),
        ("out.stl", {"backs": True}, r"'backs' is only for \.pdf"),
        ("out.stl", {"unit": "inch"}, "Did you mean in?"),
        ("out.pdf", {"paper": "b5"}, "Allowed: a4, letter, a3"),
        ("out.stl", {"time": 99}, "runs from 0 to"),
        ("out.stl", {"time": -1}, "runs from 0 to"),
        ("out.glb", {"time": math.nan}, "runs from 0 to"),
        ("absent/out.glb", {}, "does not exist"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(replay, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        export(replay, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_scenario_has_no_time(tmp_path):
    with pytest.raises(InputError, match="frame of a replay"):
        export(KARIGOYA, tmp_path / "out.stl", time=0)


def test_a_result_is_exported_only_if_it_was_recorded(tmp_path):
    assert export(castle_sim.stand(KARIGOYA, 0.1, record=True), tmp_path / "out.STL").cards == 3
    with pytest.raises(InputError, match="record=True"):
        export(castle_sim.stand(KARIGOYA, 0.1), tmp_path / "out.stl")


def test_a_failed_export_keeps_the_old_file(tmp_path):
    path = tmp_path / "cards.pdf"
    path.write_text("%PDF-old")
    with pytest.raises(InputError, match="does not fit"):
        export({**KARIGOYA, "stock": {"small_yanegae_mm": [400, 300]}}, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["%PDF-old"]


def test_the_source_is_never_overwritten(replay, tmp_path):
    castle_sim.save_replay(replay, saved := tmp_path / "run.replay")
    path = saved.rename(tmp_path / "run.glb")
    with pytest.raises(InputError, match="another name"):
        export(path, path)
    assert castle_sim.load_replay(path).cards == replay.cards


def test_a_castle_that_cannot_be_built_is_written_as_drawn_and_says_so(tmp_path):
    slippery = {"castle": {"storeys": 1}, "stock": {"friction": 0.05, "simegu_height_mm": 0}}
    assert "as drawn" in export(slippery, tmp_path / "out.stl").notes[-1]
    assert export(KARIGOYA, tmp_path / "out.stl").notes == ()
