"""The example notebooks, run cell by cell as a kernel would run them."""

import ast
import io
import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

TOWER = Path(__file__).parents[1] / "examples/tower.ipynb"


def cells(notebook, kind):
    return [cell for cell in json.loads(notebook.read_text("utf-8"))["cells"] if cell["cell_type"] == kind]


def run_cell(source, names):
    """The value of the cell's last line, if that is an expression."""
    code = ast.parse(source)
    last = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, "cell", "exec"), names)
    return last and eval(compile(ast.Expression(last), "cell", "eval"), names)


@pytest.fixture
def plots(monkeypatch):
    """The figures that were shown. Each is drawn, with no window."""
    shown = []

    def show():
        shown.append(plt.gcf())
        plt.savefig(io.BytesIO())
        plt.close()

    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", show)
    return shown


@pytest.mark.parametrize("notebook", sorted(TOWER.parent.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_its_links_lead_somewhere(notebook):
    assert not any(cell["outputs"] or cell["execution_count"] for cell in cells(notebook, "code"))
    text = "".join(line for cell in cells(notebook, "markdown") for line in cell["source"])
    assert [link for link in re.findall(r"\]\((.*?)\)", text) if not (notebook.parent / link).exists()] == []


@pytest.mark.slow
def test_the_tower_notebook_runs_and_shows_what_it_says(plots, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "notebook"}
    values = [run_cell("".join(cell["source"]), names) for cell in cells(TOWER, "code")]

    scenario, result, runs = (value._repr_html_() for value in values if value is not None)
    assert (scenario.count("<iframe"), result.count("<iframe"), runs.count("storeys<")) == (1, 1, 4)
    assert len(plots) == 3
    assert all(len(line.get_xdata()) for plot in plots for axes in plot.axes for line in axes.lines)
    assert names["sim"].verdict != "stands"
    # Each step of the push sets the tower swaying a little.
    assert sum(names["frictions_mn"][:20]) == pytest.approx(sum(names["pushes_mn"][:20]), rel=0.02)
    assert names["runs"][0].collapse.tilt_deg > names["runs"][-1].collapse.tilt_deg
