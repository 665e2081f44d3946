PYTHON ?= python3
VENV ?= .venv
ARGS ?=

.PHONY: run test test-slow ui lint install

run: install
	$(VENV)/bin/ebench run $(ARGS)

test: install
	$(VENV)/bin/python -m pytest -n 2 --dist loadfile $(ARGS)

test-slow: install
	$(VENV)/bin/python -m pytest -m slow -n 2 --dist loadfile $(ARGS)

ui: install
	$(VENV)/bin/ebench ui $(ARGS)

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .

install: $(VENV)/.installed

$(VENV)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ebench needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# Without bytecode, importing the libraries takes several times as long. pip compiles on one core only.
$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/bin/python
	@$(VENV)/bin/python -m pip --version >/dev/null 2>&1 || $(VENV)/bin/python -m ensurepip
	@echo "Installing into $(VENV). The first time takes a few minutes."
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e '.[dev]'
	@$(VENV)/bin/python -m compileall -qq -j 0 $(VENV)/lib ebench assets configs pipelines resources >/dev/null 2>&1 || true
	@touch $@
