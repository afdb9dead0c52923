# Short ways into the CMake build. Each target first installs the Debian packages that it lacks.
#
#   make            the command and the libraries, in build/default
#   make demo       records a Guile program, and prints its report and writes its page
#   make test       all the tests; test-asan and test-tsan run them under sanitizers
#   make test-platforms  the library's tests with clang, musl, 32-bit x86 and AArch64
#   make soak       fails each of the recorder's system calls, kills it, and runs it for ten minutes
#   make fuzz       runs libFuzzer for FUZZ_SECONDS on each reader, or on one, as with READER=mps
#   make bench      speed and memory beside other recorders
#   make lint       formatting, static analysis, and a build with clang
#   make install    into PREFIX, under DESTDIR if that is set
#   make deb        a Debian package, in build/
#   make amalgamation  the library as two files, in build/amalgamation

PREFIX ?= /usr/local
FUZZ_SECONDS ?= 60
READER ?= $(notdir $(wildcard tests/fuzz/seeds/*))
PYTHON ?= /usr/bin/python3
# A pytest expression that chooses among the tests of test-platforms; all by default.
PLATFORM_TESTS ?=

tickmark := build/default/bin/tickmark
# Node often comes from elsewhere, and Debian's would then replace it.
npm := $(if $(shell command -v npm),,npm)
files = $(shell find $(wildcard $(1)) -name '$(2)' -not -path 'bench/workloads/*')

# $(call build,FOLDER,CMAKE OPTIONS,NINJA OPTIONS)
build = cmake -S . -B build/$(1) -G Ninja --log-level=WARNING $(2) && ninja -C build/$(1) $(3)

# $(call build_tests,FOLDER,SANITIZERS,TARGETS)
build_tests = $(call build,$(1),-DTICKMARK_TESTS=ON -DTICKMARK_SANITIZE=$(2),$(3))

# $(call unit_tests,FOLDER)
unit_tests = ctest --test-dir build/$(1) --parallel "$$(nproc)" --output-on-failure --no-tests=error

# $(call pytest,FOLDER,SANITIZERS,FILES). A file stays in one worker, which builds its programs once.
pytest = TEST_BUILD=build/$(1) TEST_SANITIZE=$(2) CC="$(CC)" \
	$(PYTHON) -m pytest -q --numprocesses "$$(nproc)" --dist loadfile $(3)

lint_parts := lint-format lint-c lint-python lint-shell lint-web

.PHONY: all demo test test-asan test-tsan test-platforms soak fuzz bench lint $(lint_parts)
.PHONY: install deb amalgamation clean

# Each step keeps every core busy by itself, and two targets can share a build folder.
.NOTPARALLEL:

all: packages-build
	$(call build,default)

demo: packages-demo all
	guile-3.0 -c '(compile-file "bench/workloads/lists.scm" #:output-file "build/lists.go")'
	$(tickmark) run -o build/demo.tmk -- guile-3.0 -c '(load-compiled "build/lists.go") (main (list "lists"))'
	$(tickmark) report build/demo.tmk --html build/demo.html
	@echo "Open build/demo.html in a browser."
	@echo "For more: $(tickmark) report build/demo.tmk --json, or $(tickmark) dump build/demo.tmk"

test: packages-test
	scripts/fetch-prometheus
	$(call build_tests,default)
	$(call unit_tests,default)
	$(call pytest,default)

test-asan: sanitizers := address,undefined
test-asan: packages-test
	$(call build_tests,asan,$(sanitizers))
	$(call unit_tests,asan)
	$(call pytest,asan,$(sanitizers))

test-tsan: packages-test all
	$(call build,library-tsan,-DTICKMARK_COMMAND=OFF -DTICKMARK_SANITIZE=thread)
	TEST_LIBRARY_BUILD=build/library-tsan $(call pytest,default,thread,tests/test_record_*.py)

test-platforms: packages-test packages-platforms all
	for platform in clang musl i686 aarch64; do \
		scripts/test-platform $$platform -k "$(PLATFORM_TESTS)" || exit; \
	done

soak: packages-test all
	$(PYTHON) -m pytest -q -s tests/soak.py

fuzz: sanitizers := fuzzer-no-link,address,undefined
fuzz: packages-test
	CC=clang; export CC; $(call build_tests,fuzz,$(sanitizers),$(READER:%=fuzz_%))
	for reader in $(READER); do \
		mkdir -p build/fuzz/found/$$reader && \
		G_SLICE=always-malloc build/fuzz/tests/fuzz/fuzz_$$reader -max_total_time=$(FUZZ_SECONDS) \
			-timeout=20 -malloc_limit_mb=300 -max_len=16384 -artifact_prefix=build/fuzz/$$reader- \
			build/fuzz/found/$$reader tests/fuzz/seeds/$$reader || exit; \
	done

bench: packages-bench all
	$(PYTHON) bench/run.py

lint: $(lint_parts)

lint-format: packages-lint
	@echo clang-format
	@clang-format --dry-run --Werror $(call files,include src tests bench examples,*.[ch])

lint-c: packages-lint
	$(call build,clang,-DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DTICKMARK_TESTS=ON \
		-DTICKMARK_TIDY=ON,-k 0)

lint-python: packages-lint
	$(PYTHON) -m flake8
	@echo mypy
	@$(PYTHON) -m mypy --cache-dir build/mypy $(call files,bench scripts examples,*.py)

lint-shell: packages-lint
	shellcheck packaging/tickmark.bash $$(grep -rl '^.!/bin/sh' .ci bench packaging scripts tests)

lint-web: packages-lint web/node_modules/.package-lock.json
	npm run --prefix web --silent lint

web/node_modules/.package-lock.json: web/package-lock.json
	npm ci --prefix web --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error

# CMake lets the caller's umask close the folders that it installs.
for_all_users := umask 022 &&

# Under sudo, the build stays its user's, who could otherwise not build, test or install again.
build_owner = $(shell stat -c %U $(firstword $(wildcard build/default) .))
as_owner = $(if $(filter 0:$(build_owner),$(shell id -u):$(SUDO_USER)),runuser -u $(SUDO_USER) --)

# sudo hides an npm in the user's own PATH, and a finished build has no more need of one.
install: npm := $(if $(wildcard $(tickmark)),,$(npm))
install: packages-build
	$(as_owner) sh -c '$(call build,default) && touch build/default/install_manifest.txt'
	$(for_all_users) cmake --install build/default --prefix "$(PREFIX)"

deb: packages-deb all
	$(for_all_users) cpack --config build/default/CPackConfig.cmake -B build

amalgamation:
	@scripts/install-packages amalgamation
	$(PYTHON) scripts/amalgamate.py build/amalgamation

clean:
	rm -rf build

packages-%:
	@scripts/install-packages build $* $(npm)
