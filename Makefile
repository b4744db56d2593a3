PYTHON ?= python3
# Named after this folder, so that a moved or copied checkout gets an environment of its own.
VENV := .venv/made-$(firstword $(shell pwd -P | cksum))
INSTALL := .venv/bin/python -m pip install --quiet --constraint requirements.lock --editable
# Without bytecode, every job and every test process would compile herdlab's source code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: all setup test
all: setup
	.venv/bin/python -m snakemake --cores all --quiet rules progress host

setup: .venv/installed

test: .venv/installed-dev
	.venv/bin/python -m pytest --numprocesses auto --dist worksteal

$(VENV):
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: $(VENV) pyproject.toml requirements.lock
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@
