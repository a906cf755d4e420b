export PATH := $(CURDIR)/.venv/bin:$(PATH)

LOCK := uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11

.PHONY: setup demo test lint snapshots docs lock

setup: .venv/installed node_modules/installed

demo: setup
	.venv/bin/agentzone dev --once

test: setup
	.venv/bin/pytest -n 2 --dist loadgroup

# Every target has a `handler` module and every agent a `tools`, so mypy takes them one at a time.
lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/mypy app.py agentzone benchmarks constructs_lib scripts service stacks zonespec
	for file in lambda_src/*/handler.py config/agents/*/tools.py; do \
	  MYPYPATH=lambda_src:$$(dirname $$file) .venv/bin/mypy $$file || exit; \
	done

snapshots: setup
	UPDATE_SNAPSHOTS=1 .venv/bin/pytest tests/stacks/test_snapshots.py

docs: setup
	.venv/bin/python scripts/config_reference.py

lock:
	.venv/bin/$(LOCK) service/requirements.in requirements/cli.in requirements/dev.in -o requirements/dev.txt
	.venv/bin/$(LOCK) service/requirements.in -c requirements/dev.txt -o service/requirements.txt
	.venv/bin/$(LOCK) agentzone/local/mends/requirements.in -o agentzone/local/mends/requirements.txt

.venv/installed: requirements/dev.txt pyproject.toml
	@python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) and "agentzone needs Python 3.11 or later as python3.")'
	test -x .venv/bin/uv || (python3 -m venv .venv && .venv/bin/pip install --quiet "$$(grep '^uv==' $<)")
	.venv/bin/uv pip install --quiet --python .venv --compile-bytecode -r $< -e .
	@touch $@

node_modules/installed: package.json
	@command -v npm >/dev/null || { echo "The CDK CLI needs Node.js 20 or later. Install it, then run make again."; exit 1; }
	npm install --silent --no-audit --no-fund
	@touch $@
