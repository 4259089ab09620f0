PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m compileall -q webscraper_node && $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: demo ui test test-fast lint install programs

demo: .venv/installed-demo
	$(BIN)/python examples/demo.py

ui: .venv/installed-ui
	$(BIN)/python examples/designer.py

test: install programs
	$(PYTEST)

test-fast: install
	$(PYTEST) -m 'not slow'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed-demo: EXTRAS :=
.venv/installed-ui: EXTRAS := [office,pdf,ui]
.venv/installed: EXTRAS := [test]
.venv/installed-demo .venv/installed-ui .venv/installed: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed; try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.$(EXTRAS)'
	touch $@

programs: install
	sh .ci/install-programs
	sh .ci/install-minio
	cd tests/forms && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error || [ -z "$$CI" ]
