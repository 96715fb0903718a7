PYTHON ?= python3
BIN := .venv/bin
BENCH_ARGS ?=

.PHONY: install demo test bench

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/facenamer demo

# One thread a test process: they already fill the cores.
test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -q

bench: install
	$(BIN)/python benchmarks/extraction.py $(BENCH_ARGS)
