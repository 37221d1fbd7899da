# `make run` and `make test` need only Python 3.11 or newer. The first run of either sets up .venv.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
KERNELS := .venv/kernels.stamp

.PHONY: run test lint pins

# Serve the sample site. For another port: make run ARGS="--port 8080"
run: .venv/run.stamp $(KERNELS)
	$(BIN)/tagloom serve --demo $(ARGS)

# For some of the tests: make test ARGS=tests/core
test: .venv/dev.stamp $(KERNELS)
	$(BIN)/python -m pytest -n 2 $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pin the newest versions that install on every supported Python.
pins: .venv/dev.stamp
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Tagloom needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Tagloom's dependencies..."
	$(PIP) --constraint constraints.txt --editable .
	@touch $@

.venv/dev.stamp: .venv/run.stamp
	$(PIP) --constraint constraints.txt --editable '.[dev]'
	@touch $@

# numba's cache misses an edit to a kernel that a kernel in another file calls, so any edit to core drops it all.
$(KERNELS): .venv/run.stamp $(shell find core -name '*.py')
	@echo "Compiling the engine. This takes a minute or two, and happens again only when core/ changes..."
	@find core \( -name '*.nbi' -o -name '*.nbc' \) -delete
	$(BIN)/python -c 'from core.engine import warm_up; warm_up()'
	@touch $@
