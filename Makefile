# Each target sets up what it needs in .venv. Only Python 3.11+, make and a C++ compiler are assumed.

PYTHON ?= python3
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: run test lint bench bootstrap opcodes clean

run: $(VENV)/runs
	$(VENV)/bin/python samples/ray_tracer/main.py

test: $(VENV)/develops
	$(VENV)/bin/python -m pytest -q -n auto -rfEs

lint: $(VENV)/develops
	$(VENV)/bin/python -m ruff check .
	$(VENV)/bin/python -m ruff format --check .
	$(VENV)/bin/python -m mypy

bench: $(VENV)/runs
	$(VENV)/bin/python benchmarks/run.py --chart docs/performance.svg $(PARTS)

bootstrap: $(VENV)/runs
	$(VENV)/bin/python -m ipupyc.selfhost.bootstrap

opcodes: $(VENV)/runs
	$(VENV)/bin/python scripts/opcode_table.py > $(VENV)/opcodes.py
	mv $(VENV)/opcodes.py ipupyc/bytecode/opcodes.py

clean:
	rm -rf $(VENV) build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/runs: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable .
	$(VENV)/bin/python -m compileall -q ipupyc
	touch $@

$(VENV)/develops: $(VENV)/runs
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
