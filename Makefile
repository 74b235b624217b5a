# Each target first sets up what it needs, in .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

# The driver's major CUDA version, or nothing where there is no NVIDIA driver.
DRIVER := $(shell nvidia-smi 2>/dev/null | sed -n 's/.*CUDA \(UMD \)\{0,1\}Version: *\([0-9]*\).*/\2/p')
# A second CuPy would break the first, so one that is installed already settles the extra.
CUPY = $(shell $(BIN)/python -m pip list 2>/dev/null | sed -n 's/^cupy.\(cuda1[23]\)x .*/\1/p')
CUDA = $(firstword $(CUPY) $(if $(filter 12,$(DRIVER)),cuda12,cuda13))

.PHONY: run test lint bench gpu install tools

run: install
	$(BIN)/gpusearch run --restarts 1e6

test: tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python bench/speed.py

gpu: tools
	@$(BIN)/python bench/gpu.py

install: .venv/installed
tools: .venv/tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) ".$(if $(DRIVER),[$(CUDA)])"
	touch $@

# The tests compile the CUDA kernels even where there is no GPU.
.venv/tools: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[dev,cluster,$(CUDA)]"
	touch $@ .venv/installed
