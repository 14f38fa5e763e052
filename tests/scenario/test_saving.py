from castle_sim.scenario import load, save_scenario


def test_a_lifted_slide_limit_is_written_as_null(tmp_path):
    scenario = load({"slide_limit_mm": None})
    save_scenario(scenario, tmp_path / "endless.yaml")
    assert "slide_limit_mm: null\n" in (tmp_path / "endless.yaml").read_text()
    assert load(tmp_path / "endless.yaml") == scenario
