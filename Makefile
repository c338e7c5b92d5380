PYTHON ?= python3
BIN := .venv/bin
# The extras that a plain run doesn't need are small enough to share one pinned environment with it.
PINS := requirements.txt
# Other makers' agent SDKs, whose dependencies stay apart from ours.
SDKS := .agent-sdks
SDK_PINS := tests/gateway/sdks

.PHONY: run test test-slow test-agents bench lint setup pins

run: setup
	@$(BIN)/exectax run $(BENCHMARK)

test: setup
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -m "not slow"

# A third worker uses the time in which these tests wait for clocks and servers.
test-slow: setup
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder -m slow

test-agents: .venv/installed $(SDKS)/installed
	$(BIN)/pytest $(SDK_PINS)/ledgers.py $(SDK_PINS)/traces.py

bench: setup
	$(BIN)/python -m benchmarks $(if $(ROUNDS),--rounds $(ROUNDS)) $(ONLY)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint transforms

setup: .venv/installed
	@$(BIN)/python -m exectax.environments.browser.chromium

.venv/installed: $(PINS) pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("exectax needs Python 3.11 to 3.13. Name one: make run PYTHON=python3.12")'
	@echo "Installing exectax into .venv. This happens once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check uv
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r $(PINS) -e .
	@touch $@

$(SDKS)/installed: $(SDK_PINS)/requirements.txt $(SDK_PINS)/package-lock.json | .venv/installed
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(SDKS)/python
	$(BIN)/uv pip install --quiet --python $(SDKS)/python/bin/python --compile-bytecode -r $(SDK_PINS)/requirements.txt
	cp $(SDK_PINS)/package*.json $(SDKS)
	npm ci --prefix $(SDKS) --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
	@touch $@

pins: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev --no-header --no-annotate pyproject.toml -o $(PINS)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate $(SDK_PINS)/requirements.in -o $(SDK_PINS)/requirements.txt
