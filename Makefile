PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow test-all lint peers

install: .venv/installed

demo: install
	$(BIN)/regimewatch demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow

test-all: test test-slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: .venv/installed-dev
	$(INSTALL) --group peers

# Prefect starts more than twice as fast from compiled bytecode.
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt

# An editable install needs the links in regimewatch/, which some clones hold as text files.
EDITABLE = $(if $(wildcard regimewatch/tasks/.),-e)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) $(EDITABLE) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) $(EDITABLE) ".[dask]" --group dev
	touch $@
