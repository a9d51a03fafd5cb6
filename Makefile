# Each target does its own set-up.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint bench gallery reference wheel-check

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

setup: .venv/installed
	@scripts/ensure_adapter.sh $(BIN)/python

demo: setup
	$(BIN)/render-farm render finale --update --fps 30 -o out/finale.mp4 -o out/finale.png --poster-at 10

test: setup
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: setup
	$(BIN)/python -m scripts.bench $(ARGS)

gallery: setup
	$(BIN)/python -m scripts.gallery

reference: .venv/installed
	$(BIN)/python -m scripts.reference

# Installs the wheel in a clean environment outside the checkout, and renders a preset of each system with it.
wheel-check: setup
	scripts/wheel_check.sh $(PYTHON)
