# Short ways into the CMake build. Each target first installs the Debian packages that it lacks.
#
#   make            the command and the libraries, in build/default
#   make demo       records a Guile program, and prints its report
#   make test       all the tests; test-asan and test-tsan run them under sanitizers
#   make bench      speed and memory beside other recorders
#   make lint       formatting, static analysis, and a build with clang
#   make install    into PREFIX, under DESTDIR if that is set

PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3

tickmark := build/default/bin/tickmark
files = $(shell find $(wildcard $(1)) -name '$(2)' -not -path 'bench/workloads/*')

# $(call build,FOLDER,CMAKE OPTIONS)
build = cmake -S . -B build/$(1) -G Ninja --log-level=WARNING $(2) && cmake --build build/$(1)

# $(call check,FOLDER,SANITIZERS,PYTEST ARGUMENTS)
check = $(call build,$(1),-DTICKMARK_TESTS=ON -DTICKMARK_SANITIZE=$(2)) && \
	TEST_BUILD=build/$(1) TEST_SANITIZE=$(2) CC="$(CC)" $(PYTHON) -m pytest -q $(3)
unit_tests = ctest --test-dir build/$(1) --output-on-failure --no-tests=error

.PHONY: all demo test test-asan test-tsan bench lint lint-c lint-scripts install clean

all: packages-build
	$(call build,default)

demo: packages-demo all
	GUILE_AUTO_COMPILE=0 guile-3.0 -c '(compile-file "bench/workloads/lists.scm" #:output-file "build/lists.go")'
	$(tickmark) run -o build/demo.tmk -- guile-3.0 -c '(load-compiled "build/lists.go") (main (list "lists"))'
	$(tickmark) report build/demo.tmk

test: packages-test
	$(call check,default,,)
	$(call unit_tests,default)

test-asan: sanitizers := address,undefined
test-asan: packages-test
	$(call check,asan,$(sanitizers),)
	$(call unit_tests,asan)

test-tsan: packages-test
	$(call check,tsan,thread,tests/test_record_*.py)

bench: packages-bench all
	$(PYTHON) bench/run.py

lint: lint-c lint-scripts

lint-c: packages-lint
	@echo clang-format
	@clang-format --dry-run --Werror $(call files,include src tests bench examples,*.[ch])
	$(call build,clang,-DCMAKE_C_COMPILER=clang -DTICKMARK_TESTS=ON)
	find src -name '*.c' | xargs -n 4 -P "$$(nproc)" clang-tidy -p build/clang --quiet

lint-scripts: packages-lint
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy --cache-dir build/mypy $(call files,bench scripts examples,*.py)
	shellcheck .ci/run scripts/install-packages $(call files,bench scripts tests examples,*.sh)

install: all
	cmake --install build/default --prefix "$(PREFIX)"

clean:
	rm -rf build

packages-%:
	@scripts/install-packages build $*
