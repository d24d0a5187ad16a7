PYTHON ?= python3
CONFIG ?= examples/config
BIN := .venv/bin
NATIVE := $(wildcard sidecar/replycheck/text/*.pyx sidecar/replycheck/text/*.pxi)
READY := .venv/.built

.PHONY: demo test lint run proto tables lock bench bench-peers clean

demo: $(READY) ## Start a real sidecar and play a conversation against it
	@$(BIN)/python examples/demo.py

test: lint ## Lint, check types and run the tests
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

run: $(READY) ## Serve CONFIG on 127.0.0.1:50051
	$(BIN)/replycheck serve --config $(CONFIG)

proto: .venv/.installed ## Regenerate the gRPC stubs
	$(BIN)/python sidecar/generators/stubs.py

tables: .venv/.installed ## Regenerate the Unicode tables
	$(BIN)/python sidecar/generators/tables.py

lock: .venv/.installed ## Pin what pyproject.toml asks for
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev -o requirements.lock

bench: $(READY) ## Measure speed; ARGS="--corpus DIR" takes other messages
	$(BIN)/python -m native_bench $(ARGS)

bench-peers: $(READY) .venv-peers/.installed ## Compare with openai-guardrails, kept in its own environment
	$(BIN)/python -m native_bench --peer-python .venv-peers/bin/python $(ARGS)

clean:
	rm -rf .venv .venv-* build dist sidecar/*.egg-info sidecar/replycheck/text/_native.c sidecar/replycheck/text/*.so

.venv/.installed: requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock
	touch $@

$(READY): .venv/.installed pyproject.toml $(NATIVE)
	rm -f sidecar/replycheck/text/_native.c
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet openai-guardrails==0.3.6
	touch $@
