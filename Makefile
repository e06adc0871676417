PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0

.PHONY: run test setup lint

run: .venv/.run
	$(BIN)/kgqa serve --local --open

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

setup: .venv/.dev

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kgqa needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# The tested PyTorch: its small CPU build where there is no GPU, else the usual build. Where neither exists, the
# next step takes whichever release pyproject.toml allows.
.venv/.torch: | $(BIN)/python
	command -v nvidia-smi >/dev/null && nvidia-smi -L >/dev/null \
	  || $(BIN)/pip install -q --no-deps $(TORCH)+cpu 2>/dev/null \
	  || $(BIN)/pip install -q --no-deps --retries 1 $(TORCH) --index-url https://download.pytorch.org/whl/cpu \
	  || true
	$(BIN)/pip install -q --no-deps $(TORCH) || true
	touch $@

.venv/.run: pyproject.toml | .venv/.torch
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: pyproject.toml | .venv/.torch
	$(BIN)/pip install -e '.[dev]'
	touch .venv/.run $@
