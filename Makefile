PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Each core has a test process, so torch's own threads would only get in each other's way. Files keep their
# order, or those with one long test would all start last.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo dev quick test lint load pictures

demo: $(VENV)/installed
	$(BIN)/peerassess demo

# The demo, restarted whenever a file changes. Its data lasts until you delete the folder .dev.
dev: export PEERASSESS_DATA := .dev
dev: export DJANGO_SETTINGS_MODULE := peerassess.demo.settings
dev: $(VENV)/installed-dev .dev/played
	$(BIN)/watchfiles --sigint-timeout 10 "$(BIN)/peerassess serve" grading clustering peerassess templates static

.dev/played:
	rm -rf .dev
	$(BIN)/peerassess migrate --verbosity 0
	$(BIN)/peerassess shell --verbosity 0 --command "from peerassess.demo.term import play_term; play_term()"
	touch $@

quick: $(VENV)/installed-dev
	TEST_DATABASE_URL= $(PYTEST) --quiet --no-migrations -m "not slow and not postgresql"

# Everything runs on SQLite. With TEST_DATABASE_URL, the tests where the database can matter run there too.
test: $(VENV)/installed-dev
ifdef TEST_DATABASE_URL
	TEST_DATABASE_URL= $(PYTEST) -m "not postgresql"
	$(PYTEST) -m "both_databases or postgresql"
else
	$(PYTEST)
endif

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --quiet templates
	$(BIN)/mypy
	$(BIN)/lint-imports

load: $(VENV)/installed-dev $(VENV)/installed-benchmarks
	$(BIN)/python -m benchmarks.load

pictures: $(VENV)/installed-dev
	$(BIN)/python docs/pictures/take.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ $(VENV)/installed
