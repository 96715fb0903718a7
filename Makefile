PYTHON ?= python3
BIN := .venv/bin
BENCH_ARGS ?=

.PHONY: install demo test test-wheel docs bench gpu

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip install --quiet --no-deps resemblyzer==0.1.4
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

# As a user gets it: the wheel, in a new environment with the newest dependencies, away from the checkout.
test-wheel:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(PYTHON) -m venv "$$scratch/env" && \
	"$$scratch/env/bin/pip" install --quiet --no-compile '.[offline,decord]' pytest hypothesis && \
	cp -r tests "$$scratch" && cd "$$scratch" && \
	export FACENAMER_CACHE="$$scratch/cache" FACENAMER_RUNS="$$scratch/runs" && \
	env/bin/facenamer demo embedder=dlib output=demo && grep -q Eileen demo/tracks.csv && \
	env/bin/python -m pytest -q --import-mode=importlib tests/video tests/extraction/test_bad_video.py tests/run

docs: install
	$(BIN)/facenamer keys format=markdown > docs/keys.md

bench: install
	$(BIN)/python benchmarks/extraction.py $(BENCH_ARGS)

gpu: install
	$(BIN)/python benchmarks/gpu.py $(BENCH_ARGS)
