# Every target sets up what it needs in .venv. Only Rust and Python 3.10+ must be installed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
GOL_ENGINES := target/peers/bin/gol_engines_cli
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -type f)

.PHONY: demo test test-slow bench bench-wide lint miri cross clean

demo: $(VENV)/.built
	$(BIN)/python docs/demo.py

test: $(VENV)/.built $(VENV)/.tools
	cargo test --locked
	$(BIN)/python -m pytest --numprocesses auto -m "not slow"

# Browsers, notebooks and peers.
test-slow: $(VENV)/.built $(VENV)/.tools
	$(BIN)/python -m pytest -m slow

# make bench PATTERNS=folder ARGS="--rows pi,gemini"; ARGS=--help lists the options.
bench: $(VENV)/.built $(VENV)/.tools $(GOL_ENGINES)
	$(BIN)/python benches/run.py --gol-engines $(GOL_ENGINES) $(if $(PATTERNS),--patterns "$(PATTERNS)") $(ARGS)

# A third of Golly's collection: ARGS="--part 1/3 --forced".
bench-wide: $(VENV)/.built $(VENV)/.tools
	$(BIN)/python benches/wide.py $(ARGS)

# The fastest peer on most of the main rows. It runs as a separate program.
$(GOL_ENGINES):
	RUSTFLAGS="-C target-cpu=native" cargo install gol_engines --features cli_deps \
		--bin gol_engines_cli --root target/peers

lint: $(VENV)/.built $(VENV)/.tools
	cargo fmt --check
	cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	PYO3_PYTHON="$(abspath $(BIN))/python" cargo clippy --locked --all-targets --features python -- -D warnings
	cargo clippy --manifest-path tests/fuzz/Cargo.toml --target-dir target -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml lifeleap._native

# The tables' unsafe code, on the tests that are small enough. It needs a nightly toolchain with Miri.
miri:
	cargo +nightly miri test --locked --lib --target-dir target/miri -- \
		a_table_that_meets_its_budget threads_that_fill_a_table after_the_tables_are_collected

# For macOS, Windows and Arm. The script says what it needs.
cross:
	.ci/cross

clean:
	rm -rf $(VENV) target python/lifeleap/_native.*.so

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.built: $(SOURCES) | $(VENV)/.created
	@echo "Compiling lifeleap; the first time takes a few minutes."
	$(PIP) install --editable .
	@touch $@

# Dependency groups came with pip 25.1.
$(VENV)/.tools: pyproject.toml | $(VENV)/.created
	$(PIP) install "pip>=25.1"
	$(PIP) install --group dev
	@touch $@
