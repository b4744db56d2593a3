PYTHON ?= python3
# Named after this folder, so that a moved or copied checkout installs its own sources.
READY := .venv/ready-$(firstword $(shell pwd -P | cksum))
INSTALL := .venv/bin/python -m pip install --constraint requirements.lock --editable

.PHONY: all test
all: $(READY)
	.venv/bin/python -m snakemake --cores all

test: $(READY)-dev
	.venv/bin/python -m pytest

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv --clear .venv
	$(INSTALL) .
	touch $@

$(READY)-dev: $(READY)
	$(INSTALL) '.[dev]'
	touch $@
