PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# An editable install has no bytecode, and PYTHONDONTWRITEBYTECODE would make every start compile it again.
COMPILE := $(BIN)/python -m compileall -q engine widgets tui

.PHONY: demo test lint fuzz bench docs

demo: .venv/installed
	$(BIN)/rowsift sample_data/weekly/week1.csv

test: .venv/installed-dev
	$(COMPILE)
	$(BIN)/pytest -q -rs -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: .venv/installed-dev
	ROWSIFT_FUZZ=20 $(BIN)/pytest -q -n auto

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/installed-dev
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.screenshots

# Debian leaves pip out of venv unless python3-venv is installed; venv's own message says so.
$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rowsift needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[postgres,dev]'
	$(COMPILE)
	touch $@
