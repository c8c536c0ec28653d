PYTHON ?= python3
BIN := .venv/bin
DEMO := $(BIN)/memtend --db .venv/demo.db

.PHONY: install test lint demo

install: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(PYTEST_OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: install
	@rm -f .venv/demo.db*
	$(DEMO) import examples/messy_memory.jsonl
	$(DEMO) recall "Where does the user live?" -k 3
	$(DEMO) refine
	$(DEMO) recall "Where does the user live?" -k 3
	$(DEMO) recall "Where does the user live?" -k 1 --as-of 2025-03-01
