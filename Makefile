PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test,mcp
# The repository that `demo` and `bench` work on. They clone it, and change nothing in it.
REPO ?=
# The one in which `bench` times a commit.
SMALL_REPO ?=

# Without cached bytecode, every command that a test or a benchmark starts would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

BIN := $(abspath $(VENV))/bin
comma := ,
installed = $(VENV)/.installed-$(subst $(comma),-,$(1))

.PHONY: test lint check-docs demo bench

test: $(call installed,$(EXTRAS))
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST_FLAGS)

lint: $(call installed,lint$(comma)mcp$(comma)semantic)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-docs: $(call installed,core)
	$(BIN)/git-coherence docs check --worktree

demo: $(call installed,core)
	PATH="$(BIN):$$PATH" $(BIN)/python docs/demo.py "$(or $(REPO),.)"

bench: $(call installed,core)
	PATH="$(BIN):$$PATH" $(BIN)/python -m benchmarks.costs $(if $(REPO),"$(REPO)") $(if $(SMALL_REPO),--commit-in "$(SMALL_REPO)") $(BENCH_FLAGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$(subst -,$(comma),$*)])"
	touch $@
