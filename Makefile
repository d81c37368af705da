PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PACKAGES := firmfit.trainer firmfit.codegen firmfit.firmware firmfit.host_tools
# `make test MARKERS=` runs the long sweeps too.
MARKERS ?= not sweep

.PHONY: demo test lint benchmarks

demo: $(VENV)/installed
	"$(BIN)/firmfit" demo

# Tests start Python hundreds of times, and without bytecode each would compile firmfit again.
test: $(VENV)/installed
	PYTHONDONTWRITEBYTECODE= "$(BIN)/python" -m pytest -n auto --dist worksteal -m "$(MARKERS)" $(PYTEST_FLAGS)

# mypy and import-linter find the namespace package through a link to this folder.
lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	mkdir -p $(VENV)/namespace && ln -sfn "$(CURDIR)" $(VENV)/namespace/firmfit
	cd $(VENV)/namespace && "$(BIN)/mypy" --config-file firmfit/pyproject.toml $(PACKAGES:%=-p %)
	cd $(VENV)/namespace && "$(BIN)/lint-imports" firmfit/pyproject.toml

benchmarks: $(VENV)/installed
	"$(BIN)/python" -m pip install --quiet --editable ".[benchmarks]"
	"$(BIN)/python" -m benchmarks

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install --quiet --editable ".[test,lint]"
	touch $@
