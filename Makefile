PYTHON ?= python3
BIN := .venv/bin
INSTALL := UV_COMPILE_BYTECODE=1 $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

.PHONY: demo test quick lint benchmark evaluate pins reference

demo: .venv/installed
	$(BIN)/webstemma run .

test: .venv/installed
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

quick: .venv/installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m 'not slow'

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile resources/study workflow/rules

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

evaluate: .venv/installed
	$(BIN)/python -m benchmarks.evaluation $(SETS)

reference: .venv/installed
	$(BIN)/python -m webstemma.config.reference > config/README.md

pins: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header \
		--no-annotate --output-file constraints.txt pyproject.toml

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --editable '.[test,lint,benchmark,translations]'
	touch $@
