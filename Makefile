# `make run` opens the window, `make test` runs the tests, and `make lint` checks the code.
# Each first makes the virtual environment that it needs.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PACKAGES = app core resources sample_data

.PHONY: run test lint screenshots system

run: system $(VENV)/has-app
	$(BIN)/kinegraph

test: system $(VENV)/has-test
	$(BIN)/python -m pytest -n auto --dist loadfile

# mypy cannot see through an editable install, so links give the folders their installed names.
lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/kinegraph
	for name in $(PACKAGES); do ln -sfn ../../../$$name build/typing/kinegraph/$$name; done
	$(BIN)/mypy
	$(BIN)/lint-imports

screenshots: system $(VENV)/has-test
	for script in docs/screenshots/[a-z]*.py; do $(BIN)/python $$script || exit; done

system:
	@sh scripts/system-libraries.sh

$(BIN)/pip: | system
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ $(VENV)/has-app
