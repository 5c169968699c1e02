PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -type f -not -name '*.pyc')
CPP := $(shell find cpp tests bench -name '*.[ch]pp')
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-python test-cpp lint format bench clean

demo: .venv/covey
	$(BIN)/covey linkage iris -k 3 --plot tree.png

test: test-cpp test-python

test-python: .venv/test
	$(BIN)/pytest -q

# Against the installed package, as a C++ user would have it.
test-cpp: .venv/test
	$(BIN)/cmake -S . -B build/covey -G Ninja -DPython_EXECUTABLE=$(BIN)/python
	$(BIN)/cmake --install build/covey --prefix build/prefix > /dev/null
	$(BIN)/cmake -S tests/cpp -B build/tests -G Ninja -DCMAKE_PREFIX_PATH=$(CURDIR)/build/prefix -DCMAKE_CXX_FLAGS=-O2
	$(BIN)/cmake --build build/tests
	$(BIN)/ctest --test-dir build/tests --output-on-failure

lint: .venv/test .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/python .ci/layers.py
	$(BIN)/mypy

format: .venv/lint
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

bench: .venv/bench
	$(BIN)/python -m bench $(ROWS)

clean:
	rm -rf .venv build dist

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q "pip>=25.1"

.venv/covey: $(SOURCES) .venv/pyvenv.cfg
	$(BIN)/pip install -q ".[plot,io,progress]"
	touch $@

.venv/test .venv/lint .venv/bench: .venv/%: pyproject.toml .venv/covey
	$(BIN)/pip install -q --group $*
	touch $@
