import pytest

import castle_sim
from castle_sim.building.builder import drawn


@pytest.fixture
def built():
    """A castle as drawn, from a list of parts or the keys of a `castle` section."""

    def built(*parts, **castle):
        scenario = castle_sim.load({"castle": {"parts": list(parts)} if parts else castle})
        return drawn(scenario.to_plan(), scenario.to_stock()).castle()

    return built
