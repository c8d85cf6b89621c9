# Each target sets up what it needs in .venv, at the versions in constraints.txt.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

# Quotes a value for the shell, whatever is in it.
quoted = '$(subst ','\'',$(value $(1)))'

.PHONY: help judge submit serve pdf lock test lint bench
.DEFAULT_GOAL := help

help: ## List these targets. ARGS='...' passes options to most
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | while IFS='|' read -r name text; do \
		printf '  make %-7s %s\n' "$$name" "$$text"; done

judge: $(VENV)/.installed ## Verify every problem, or one with P=<id>
	@$(BIN)/judge verify $(if $(value P),$(call quoted,P)) $(ARGS)

submit: $(VENV)/.installed ## Judge FILE=<path>, on problem P=<id> if its folder does not tell
	@$(if $(value FILE),,$(error name a solution, as in: make submit FILE=solutions/<id>/mine.py))
	@$(BIN)/judge submit $(call quoted,FILE) $(if $(value P),-p $(call quoted,P)) $(ARGS)

serve: $(VENV)/.installed-web ## Read problems and submit solutions in a browser
	@$(BIN)/judge serve $(ARGS)

pdf: $(VENV)/.installed-pdf ## Print every problem, or one with P=<id>, to build/problems.pdf
	@$(BIN)/judge pdf $(if $(value P),$(call quoted,P)) -o build/problems.pdf $(ARGS)

lock: $(VENV)/.installed ## Write missing answers and the locks, or one problem's with P=<id>
	@$(BIN)/judge lock $(if $(value P),$(call quoted,P)) $(ARGS)

test: $(VENV)/.installed-test ## Run the judge's own tests
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadgroup $(ARGS)

lint: $(VENV)/.installed-lint ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-cluster ## Time the judge against problemtools, BAPCtools and oj
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "judge needs Python 3.11 or later; name one with PYTHON=python3.11" >&2; exit 1; }
	@echo "setting up $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) flit_core
	@$(PIP) --no-build-isolation -e .
	@$(BIN)/python -m compileall -q judge
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	@$(PIP) --no-build-isolation -e '.[$*]'
	@touch $@
