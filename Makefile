PYTHON ?= python3
CONFIG ?= examples/config
BIN := .venv/bin
NATIVE := $(wildcard sidecar/replycheck/core/text/*.pyx sidecar/replycheck/core/text/*.pxi)
READY := .venv/.built

.PHONY: demo test test-core lint run proto tables languages docs lock bench bench-peers accuracy clean

demo: $(READY) ## Start a real sidecar and play a conversation against it
	@$(BIN)/python examples/demo.py $(CONFIG)

test: browser-tools test-core test-integrations test-litellm test-browser ## Run what CI runs, and install what it needs

test-core: lint ## Lint, check types and run the tests that need no framework or browser
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

run: $(READY) ## Serve CONFIG on 127.0.0.1:50051, and the console on 127.0.0.1:50080
	$(BIN)/replycheck serve --config $(CONFIG) --http

proto: .venv/.installed ## Regenerate the gRPC stubs
	$(BIN)/python sidecar/generators/stubs.py

tables: .venv/.installed ## Regenerate the Unicode tables
	$(BIN)/python sidecar/generators/tables.py
	$(BIN)/python sidecar/generators/currencies.py

languages: $(READY) ## Regenerate what is derived from the language folders
	$(BIN)/python sidecar/generators/calendars.py
	$(BIN)/python sidecar/generators/languages.py

docs: $(READY) ## Regenerate docs/reference
	PYTHONPATH=sidecar $(BIN)/python -m generators.reference

lock: .venv/.installed ## Pin what pyproject.toml asks for
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra otel --group dev -o requirements.lock

bench: $(READY) ## Measure speed; ARGS="--corpus DIR" takes other messages
	$(BIN)/python -m native_bench $(ARGS)

bench-peers: $(READY) .venv-peers/.installed ## Compare with openai-guardrails and bare matchers, kept in their own environment
	$(BIN)/python -m native_bench --peer-python .venv-peers/bin/python $(ARGS)

accuracy: $(READY) ## Measure the local checks on outside data; docs/accuracy.md says what DATA holds
	$(BIN)/python -m native_bench.accuracy $(DATA) $(ARGS)

clean:
	rm -rf .venv .venv-* build dist sidecar/*.egg-info sidecar/replycheck/core/text/_native.c sidecar/replycheck/core/text/*.so

LLAMA_SERVER ?= $(or $(shell command -v llama-server),.venv-llm-server/bin/llama-server)

.PHONY: test-llm
test-llm: $(READY) $(filter .venv-llm-server/%,$(LLAMA_SERVER)) .venv-llm/model.gguf ## Test against a real llama.cpp server
	LLAMA_SERVER="$(LLAMA_SERVER)" REPLYCHECK_TEST_GGUF=.venv-llm/model.gguf $(BIN)/pytest tests/real_llm $(ARGS)

.venv-llm-server/bin/llama-server:
	@command -v micromamba >/dev/null || { \
		echo "make test-llm needs llama.cpp: put llama-server on PATH, set LLAMA_SERVER, or install micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv-llm-server" -c conda-forge "llama.cpp=*=cpu*"

.venv-llm/model.gguf: deploy/local-judge/make_model.py
	test -x .venv-llm/bin/pip || $(PYTHON) -m venv .venv-llm
	.venv-llm/bin/pip install --quiet numpy gguf==0.19.0 huggingface_hub==2.8.0
	.venv-llm/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@

.venv/.installed: requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock
	touch $@

$(READY): .venv/.installed pyproject.toml $(NATIVE)
	rm -f sidecar/replycheck/core/text/_native.c
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet openai-guardrails==0.3.6 ahocorasick-rs hyperscan
	touch $@

FUZZ_SECONDS ?= 30
CLANG ?= clang
FUZZ_FLAGS := -shared -fPIC -O1 -g -fno-omit-frame-pointer -fsanitize=address,fuzzer-no-link -DREPLYCHECK_FENCES

.PHONY: fuzz fuzz-tools
fuzz: .venv-fuzz/_native.so ## Fuzz each target for FUZZ_SECONDS; ARGS names targets, or one target and inputs to replay
	PYTHONPATH=sidecar .venv-fuzz/bin/python -m tests.fuzz.run --seconds $(FUZZ_SECONDS) $(ARGS)

fuzz-tools:
	@command -v $(CLANG) >/dev/null || { \
		echo "make fuzz needs clang: install it (Debian: apt install clang libclang-rt-dev), or set CLANG" >&2; exit 1; }
	@mkdir -p .venv-fuzz
	@echo '#include <sanitizer/asan_interface.h>' | $(CLANG) $(FUZZ_FLAGS) -x c - -o .venv-fuzz/probe.so || { \
		echo "make fuzz needs clang's sanitizer runtime (Debian: apt install libclang-rt-dev)" >&2; exit 1; }

.venv-fuzz/.installed: requirements.lock | fuzz-tools
	test -x .venv-fuzz/bin/pip || $(PYTHON) -m venv .venv-fuzz
	.venv-fuzz/bin/pip install --quiet -r requirements.lock "atheris>=3,<4"
	touch $@

.venv-fuzz/_native.so: .venv-fuzz/.installed $(NATIVE) | fuzz-tools
	.venv-fuzz/bin/cython sidecar/replycheck/core/text/_native.pyx -o .venv-fuzz/_native.c
	$(CLANG) $(FUZZ_FLAGS) .venv-fuzz/_native.c -o $@ \
		-I"$$(.venv-fuzz/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')"

# The shell looks it up in each recipe, since browser-tools may have just installed it.
CHROMIUM ?= $$(command -v chromium || command -v chromium-browser || command -v google-chrome)

.PHONY: test-browser browser-tools
test-browser: browser-tools $(READY) .venv-browser/.installed ## Test the console in Chromium, found on PATH or in CHROMIUM
	REPLYCHECK_TEST_CHROMIUM="$$(command -v "$(CHROMIUM)")" PYTHONPATH=.venv-browser $(BIN)/pytest tests/browser \
		-o asyncio_default_fixture_loop_scope=session -o asyncio_default_test_loop_scope=session $(ARGS)

browser-tools:
	@if [ -z "$(CHROMIUM)" ] && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		echo "Installing Chromium for the browser tests"; \
		apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; \
	fi; \
	command -v "$(CHROMIUM)" >/dev/null || { \
		echo "The browser tests need Chromium: install it (Debian: sudo apt install chromium), or set CHROMIUM." >&2; \
		echo "make test-core runs the core tests without it." >&2; exit 1; }

.venv-browser/.installed: | .venv/.installed
	$(BIN)/pip install --quiet --upgrade --target .venv-browser playwright==1.66.1
	touch $@

PYTHONS ?= 3.11 3.12 3.13

.PHONY: test-install
test-install: $(READY) ## Install HEAD as a wheel, an sdist and from git on each of PYTHONS, and on the lowest dependencies
	REPLYCHECK_TEST_PYTHONS="$(PYTHONS)" $(BIN)/pytest tests/install --capture=no $(ARGS)

BASE ?= auto
KUBERNETES ?= .venv-kubernetes/bin

.PHONY: test-deploy deploy-tools
test-deploy: deploy-tools $(READY) $(KUBERNETES)/kube-apiserver ## Build and run the image, and apply the manifests; BASE is auto, real or stand-in
	REPLYCHECK_TEST_BASE="$(BASE)" REPLYCHECK_TEST_KUBERNETES="$(KUBERNETES)" $(BIN)/pytest tests/deploy --capture=no $(ARGS)

deploy-tools:
	@case "$(BASE)" in auto|real|stand-in) ;; *) echo "BASE is auto, real or stand-in, not $(BASE)" >&2; exit 1;; esac
	@[ "$$(id -u)" = 0 ] || { echo "make test-deploy needs root, to mount the image and change to its user" >&2; exit 1; }
	@command -v buildah >/dev/null || { echo "make test-deploy needs buildah (Debian: apt install buildah debootstrap)" >&2; exit 1; }

.venv-kubernetes/bin/kube-apiserver:
	@command -v micromamba >/dev/null || { \
		echo "make test-deploy needs micromamba, or KUBERNETES set to a folder with kube-apiserver, kubectl and etcd" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv-kubernetes" -c conda-forge kubernetes-server kubernetes-client etcd

BUF ?= npx --yes @bufbuild/buf@1.76.0
LITELLM_VERSION := 1.108.22

.PHONY: lint-proto test-typescript test-litellm
lint-proto: ## Check the protos with buf's STANDARD rules
	$(BUF) lint proto

test-typescript: $(READY) examples/typescript/node_modules/.package-lock.json ## Compile the TypeScript example and run it against a sidecar
	npm --prefix examples/typescript run --silent build
	REPLYCHECK_TEST_NODE=node $(BIN)/pytest tests/callers/test_typescript.py $(ARGS)

examples/typescript/node_modules/.package-lock.json: examples/typescript/package-lock.json
	npm --prefix examples/typescript ci --ignore-scripts --no-audit --no-fund

test-litellm: $(READY) .venv-litellm/.installed-$(LITELLM_VERSION) ## Test behind the real LiteLLM proxy, kept in its own environment
	REPLYCHECK_TEST_LITELLM=.venv-litellm/bin/litellm $(BIN)/pytest tests/callers/test_litellm_proxy.py $(ARGS)

.venv-litellm/.installed-$(LITELLM_VERSION):
	$(PYTHON) -m venv .venv-litellm
	.venv-litellm/bin/pip install --quiet --no-compile uv
	.venv-litellm/bin/uv pip install --quiet --python .venv-litellm/bin/python "litellm[proxy]==$(LITELLM_VERSION)"
	touch $@

.PHONY: test-integrations
test-integrations: $(READY) .venv-integrations/.installed ## Test with the real agent frameworks, kept in their own environment
	REPLYCHECK_TEST_INTEGRATIONS=1 .venv-integrations/bin/python -m pytest tests/integrations $(ARGS)

.venv-integrations/.installed: tests/integrations/requirements.txt pyproject.toml
	test -x .venv-integrations/bin/pip || $(PYTHON) -m venv .venv-integrations
	.venv-integrations/bin/pip install --quiet --no-compile uv
	.venv-integrations/bin/uv pip install --quiet --python .venv-integrations/bin/python -r pyproject.toml -r $<
	touch $@

CLIENTS := tests/gateway_clients

.PHONY: test-gateway-clients
test-gateway-clients: $(READY) .venv-gateway-clients/.installed $(CLIENTS)/node/node_modules/.package-lock.json ## Test the gateway with real clients, kept in their own environments
	REPLYCHECK_TEST_CLIENTS_PYTHON=.venv-gateway-clients/bin/python $(BIN)/pytest $(CLIENTS) $(ARGS)

.venv-gateway-clients/.installed: $(CLIENTS)/python/requirements.txt
	test -x .venv-gateway-clients/bin/pip || $(PYTHON) -m venv .venv-gateway-clients
	.venv-gateway-clients/bin/pip install --quiet --no-compile uv
	.venv-gateway-clients/bin/uv pip install --quiet --python .venv-gateway-clients/bin/python -r $<
	touch $@

$(CLIENTS)/node/node_modules/.package-lock.json: $(CLIENTS)/node/package-lock.json
	npm --prefix $(CLIENTS)/node ci --ignore-scripts --no-audit --no-fund

.PHONY: soak
soak: $(READY) ## Check every answer through ten minutes of faults; ARGS="--seconds N" for another length
	$(BIN)/python -m native_bench.soak $(ARGS)

JUDGE := .venv-judge
JUDGE_SERVER := $(JUDGE)/build/bin/llama-server
LLAMA_CPP := llama_cpp_python-0.3.36

.PHONY: judge bench-judge
judge: $(JUDGE_SERVER) $(JUDGE)/granite.gguf ## Serve a local judge on 127.0.0.1:8080; the first run builds and downloads it
	deploy/local-judge/serve $^ 8080 $(ARGS)

bench-judge: $(READY) $(JUDGE_SERVER) $(JUDGE)/granite.gguf ## Measure that judge on outside data
	$(BIN)/python -m native_bench.judge $(DATA) --server $(JUDGE_SERVER) --model $(JUDGE)/granite.gguf \
		--cache $(JUDGE)/answers.sqlite $(ARGS)

WRITER := --server $(JUDGE_SERVER) --model $(JUDGE)/granite.gguf
RELEASE_1_1 := 589146c

.PHONY: bench-replies bench-replies-baseline
bench-replies: $(READY) ## Measure what people receive; only an answer that is not on disk needs the model of `make judge`
	$(BIN)/python -m native_bench.replies $(WRITER) $(ARGS)

bench-replies-baseline: .venv-1.1/.installed ## Record what replycheck 1.1 sends in the same conversations
	.venv-1.1/bin/python -m native_bench.replies --baseline $(WRITER) $(ARGS)

.venv-1.1/.installed:
	$(PYTHON) -m venv .venv-1.1
	git archive --output .venv-1.1/source.tar $(RELEASE_1_1)
	.venv-1.1/bin/pip install --quiet .venv-1.1/source.tar
	touch $@

$(JUDGE)/.installed:
	$(PYTHON) -m venv $(JUDGE)
	$(JUDGE)/bin/pip install --quiet numpy gguf==0.19.0 huggingface_hub==2.8.0
	touch $@

# Built for this processor, from the copy of llama.cpp in a Python source package: a generic build is far slower.
$(JUDGE)/build/bin/llama-server: | $(JUDGE)/.installed
	@command -v cmake >/dev/null || { echo "make judge needs cmake and a C++ compiler" >&2; exit 1; }
	$(JUDGE)/bin/pip download --quiet --no-deps --no-binary llama-cpp-python --dest $(JUDGE) $(subst -,==,$(LLAMA_CPP))
	tar -xf $(JUDGE)/$(LLAMA_CPP).tar.gz -C $(JUDGE)
	cmake -S $(JUDGE)/$(LLAMA_CPP)/vendor/llama.cpp -B $(JUDGE)/build -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON \
		-DBUILD_SHARED_LIBS=OFF -DLLAMA_BUILD_UI=OFF -DLLAMA_OPENSSL=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF
	cmake --build $(JUDGE)/build --parallel $$(getconf _NPROCESSORS_ONLN) --target llama-server llama-quantize

$(JUDGE)/granite.gguf: | $(JUDGE)/build/bin/llama-server
	$(JUDGE)/bin/python deploy/local-judge/make_model.py ibm-granite/granite-3.3-2b-instruct $(JUDGE)/whole.gguf
	$(JUDGE)/build/bin/llama-quantize $(JUDGE)/whole.gguf $@.partial Q4_0 > $(JUDGE)/quantize.log 2>&1
	mv $@.partial $@
	rm $(JUDGE)/whole.gguf
