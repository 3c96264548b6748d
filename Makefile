PYTHON ?= python3
BIN := .venv/bin
# Provides the YOLO weights where Hugging Face cannot be reached. For tests and benchmarks only.
TEST_MODELS := $(wildcard ../shared/tools/test-models.sh)

# Tests start lowlux dozens of times, and each would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-live test-rest lint install-check

demo: .venv/runtime
	$(BIN)/lowlux demo

test test-live test-rest install-check .models/ready: export LOWLUX_MODELS = $(CURDIR)/.models

test: .venv/dev .models/ready
	$(MAKE) --jobs 2 --keep-going --output-sync test-live test-rest

test-live:
	$(BIN)/pytest tests/live

# The live tests run in real time, so these get only what those leave of the cores.
test-rest:
	OMP_NUM_THREADS=1 nice -n 19 $(BIN)/pytest --numprocesses auto --dist loadfile --ignore tests/live

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check: .models/ready
	.ci/install-check $(PYTHON)

.venv/runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# Most of these packages' modules are never imported, and compiling them all takes a minute.
.venv/dev: .venv/runtime
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 --editable '.[train,udapose,export,ray,dev]'
	touch $@

# Tests whose model could not be had skip, and say so.
.models/ready: .venv/runtime
	$(if $(TEST_MODELS),bash $(TEST_MODELS) .models)
	-$(BIN)/lowlux models fetch && touch $@
