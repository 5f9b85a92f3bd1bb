PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-slow lint install

demo: $(INSTALLED)
	$(BIN)/clv demo

test: $(INSTALLED)-dev
	$(BIN)/pytest -m "not slow" -n auto --dist loadfile

test-slow: $(INSTALLED)-slow
	$(BIN)/pytest -m slow -n 2 --dist loadfile

lint: $(INSTALLED)-slow
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

# Without compiled bytecode, every start would take several times as long.
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	touch $@

$(INSTALLED)-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) ".[dev]"
	touch $@ $(INSTALLED)

$(INSTALLED)-slow: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) ".[dev,postgres,spark]"
	touch $@ $(INSTALLED)-dev $(INSTALLED)
