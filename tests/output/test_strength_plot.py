import pytest

import castle_sim
from castle_sim.output.strength_plot import plot_strength


def test_the_figure_shows_the_limits_the_loads_and_what_gives_way():
    found = castle_sim.check("antei")
    directions, bars, castle, _ = plot_strength(found).axes
    strength = found.strength
    assert [list(line.get_ydata()[:-1]) for line in directions.lines] == [
        list(limits.values())
        for limits in (strength.static_by_direction, strength.castle_by_direction, strength.by_direction)
    ]
    assert [bar.get_height() for bar in bars.patches] == pytest.approx(found.strength.loads)
    assert [len(cards.get_paths()) for cards in castle.collections] == [
        6,
        len(strength.castle_gives_way),
        len(strength.gives_way),
    ]


@pytest.mark.parametrize(
    "part", [{"heap": {"count": 2}}, {"floor": {}}, {"card": {"position_mm": [0, 0, 99]}}]
)
def test_what_is_no_castle_can_be_drawn_under_any_name(part, tmp_path):
    plot_strength(
        castle_sim.check({"castle": {"parts": [part]}}, directions=1), tmp_path / "a.svg", "城 $\\x$"
    )
    assert (tmp_path / "a.svg").read_text().startswith("<?xml")


@pytest.mark.slow
def test_a_heap_is_drawn_under_the_castles_on_it():
    found = castle_sim.check("kitzune", directions=1, statics_only=True)
    loads_as_drawn = plot_strength(found).axes[2].collections[0].get_array()
    assert sorted(loads_as_drawn[:90]) == sorted(found.strength.loads[:90])
