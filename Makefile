PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint wheel-check

demo: .venv/installed
	$(BIN)/castle-sim shake scenarios/tower.yaml

quick: CHOSEN = -m "not slow"
test quick: .venv/installed-dev
	$(BIN)/python -c 'from castle_sim.simulation.solvers import load_solvers; load_solvers(True, rigid_too=True)'
	$(BIN)/pytest -n auto --dist worksteal $(CHOSEN)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev
	rm -rf dist
	$(BIN)/python -m build --wheel
	.ci/check-wheel dist/*.whl $(PYTHON)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
