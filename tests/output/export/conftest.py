import pytest

import castle_sim
from castle_sim.building.builder import drawn


@pytest.fixture(scope="session")
def replay():
    """A carry that turns as it goes, and ends with cards tumbling."""
    scenario = {"bending": False, "castle": {"storeys": 3}, "carry": {"style": "hurried"}}
    return castle_sim.carry(scenario, record=True).replay


@pytest.fixture(scope="session")
def castle():
    """One Antei and its cap, laid out with no physics."""
    scenario = castle_sim.load({"bending": False, "castle": {"storeys": 1}})
    return drawn(scenario.to_plan(), scenario.to_stock()).castle()
