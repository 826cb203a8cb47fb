PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test drills lint bench

demo: .venv/installed
	@$(BIN)/novinka demo --serve

test: .venv/installed
	$(BIN)/pytest

# make drills [ONLY=kills]
drills: .venv/installed
	$(BIN)/pytest tests/drills --full --verbose --capture=no $(if $(ONLY),-k "$(ONLY)")

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder [ONLY="name ..."]
bench: .venv/bench-installed
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

.venv/bench-installed: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	@touch $@
