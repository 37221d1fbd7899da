# `make run` and `make test` need only Python 3.11 or newer. The first run of either sets up .venv.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
KERNELS := .venv/kernels.stamp

.PHONY: run test test-programs test-promises test-lowest lint pins

# Serve the sample site. For another port: make run ARGS="--port 8080"
run: .venv/run.stamp $(KERNELS)
	$(BIN)/tagloom serve --demo $(ARGS)

# For some of the tests: make test ARGS=tests/core
test: .venv/dev.stamp $(KERNELS)
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

# The tests that need other programs, such as browsers, proxies, site generators and the last release.
test-programs: .venv/dev.stamp $(KERNELS)
	$(BIN)/python -m pytest -n 2 $(or $(ARGS),tests/programs)

# The state machine of the five promises, unseeded. For more runs: make test-promises RUNS=500
test-promises: .venv/dev.stamp $(KERNELS)
	TAGLOOM_TEST_RUNS=$(or $(RUNS),50) $(BIN)/python -m pytest tests/production/test_state_machine.py

# The tests again, on the oldest versions that pyproject.toml allows.
test-lowest: .venv/dev.stamp
	$(PIP) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[dask]'
	$(BIN)/uv pip install --quiet --python .venv/lowest --editable '.[dev]'
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/lowest .venv/lowest/bin/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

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

# Compile once, here, so that the processes of a server or a test run do not each do it.
$(KERNELS): .venv/run.stamp $(shell find core -name '*.py')
	@echo "Compiling the engine. This takes about half a minute, and happens again only when core/ changes..."
	$(BIN)/python -m app.compiling
	@touch $@
