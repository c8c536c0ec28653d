PYTHON ?= python3
BIN := .venv/bin
DEMO := $(BIN)/memtend --db .venv/demo.db

EXTERNAL ?= /tmp/memtend-external
LETTA_PYTHON ?= python3.12

.PHONY: install test test-external lint demo

install: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(PYTEST_OPTIONS)

# Against the real Letta, Graphiti and Claude Code. Needs Node, Python 3.12, and PostgreSQL with pgvector.
test-external: $(EXTERNAL)/clients/.installed $(EXTERNAL)/letta/.installed $(EXTERNAL)/claude/.installed
	MEMTEND_EXTERNAL=$(EXTERNAL) $(EXTERNAL)/clients/bin/python benchmarks/local_postgres.py \
		$(EXTERNAL)/clients/bin/python -m pytest tests/external $(PYTEST_OPTIONS)

$(EXTERNAL)/clients/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile --editable ".[letta,postgres]" \
		graphiti-core==0.31.2 kuzu==0.11.3 hypothesis pytest
	touch $@

# The last Letta with a Python server. Newer releases of the other three break its import.
$(EXTERNAL)/letta/.installed:
	$(LETTA_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile "letta[server,postgres]==0.16.8" \
		"pydantic<2.13" "sqlalchemy<2.1" "fastapi<0.130"
	touch $@

$(EXTERNAL)/claude/.installed:
	npm install --prefix $(@D) --no-audit --no-fund --no-update-notifier @anthropic-ai/claude-code@2.1.358
	touch $@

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
