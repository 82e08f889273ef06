PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/.installed
	$(BIN)/slopewise fit example:trees -y Girth -x Volume
	$(BIN)/slopewise report example:trees -y Girth -x Volume -o trees-report.html

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/python scripts/make_reference.py
	$(BIN)/mkdocs build --strict

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
