PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo app test floors lint docs bench

demo: .venv/.installed
	$(BIN)/slopewise fit example:trees -y Girth -x Volume
	$(BIN)/slopewise report example:trees -y Girth -x Volume -o trees-report.html

app: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[app]"
	$(BIN)/slopewise app

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile

# The tests again, with the oldest release of each dependency that pyproject.toml allows.
# The warning is from the newest pandas, about a call that the oldest PyArrow makes.
floors: .venv/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/floors
	$(BIN)/uv pip install --quiet --python .venv/floors --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/floors --editable ".[test]"
	.venv/floors/bin/pytest -q -n 2 --dist loadfile tests -W "ignore:Series.values returning"

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/mkdocs build --strict

bench: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
