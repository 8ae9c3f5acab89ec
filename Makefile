# Each target installs the Debian packages it lacks, saying so first.
# ARGS goes to the server, as in: make run ARGS="--crowd 50"

PROGRAMS := troupe troupe-client troupe-bots
CONFIGURE := cmake --preset release -DTROUPE_WERROR=$(if $(CI),ON,OFF)
CHECKS := test lint test-sanitize test-threads test-release test-standalone test-fuzz \
          test-compilers test-web test-console test-install test-deploy test-debian13 \
          test-windows test-csharp test-art test-godot test-kubernetes

.PHONY: all run demo $(CHECKS) test-all bench everything format clean
.NOTPARALLEL:

# A first `make` leaves the tests out, so that serving needs none of their packages.
all:
	@tools/install-packages build
	@$(CONFIGURE) $(if $(wildcard build/CMakeCache.txt),,-DTROUPE_TESTS=OFF) >/dev/null
	cmake --build build --target $(PROGRAMS) troupe_library

run: all
	@echo "In another terminal: build/bin/troupe-client --character Ann"
	@exec build/bin/troupe serve $(ARGS)

# ARGS goes to tools/demo, as in: make demo ARGS="--content examples/saltmarsh"
demo: all
	@tools/install-packages art demo
	@exec tools/demo build $(ARGS)

test: everything
	ctest --preset release
	@tests/skips.py build/Testing/Temporary/LastTest.log

test-all: $(CHECKS)

lint: everything
	@tools/install-packages lint
	tools/lint build

# CMakePresets.json says what each of these builds and runs.
test-sanitize test-threads: test-%:
	@tools/install-packages build test sanitize
	cmake --preset $* >/dev/null
	cmake --build --preset $*
	ctest --preset $*
	@tests/skips.py build/$*/Testing/Temporary/LastTest.log

test-release: all
	tests/release/run build

test-standalone: all
	tests/standalone/run build

test-debian13:
	@tools/install-packages chroot
	tests/debian13/run make test

test-fuzz:
	@tools/install-packages build fuzz
	tools/fuzz 10

test-compilers: everything
	@tools/install-packages compilers
	tools/test-compilers build

test-web: all
	@tools/install-packages web cluster
	tools/test-web build

test-install: all
	@tools/install-packages install
	tools/test-install build

test-console: all
	@tools/install-packages test web
	tools/test-console build

test-windows: all
	@tools/install-packages test windows
	tests/windows/run build

test-csharp: all
	@tools/install-packages csharp cluster
	tools/test-csharp build

test-art: all
	@tools/install-packages art
	tools/test-art build

test-godot: all
	@tools/install-packages test art godot
	tools/test-godot build

test-deploy: all
	@tools/install-packages test container
	tools/test-deploy build

test-kubernetes: all
	@tools/install-packages test
	tools/test-kubernetes build

# ARGS goes to the runner, as in: make bench ARGS="economy --seconds 30"
bench:
	@tools/install-packages build test bench
	@$(CONFIGURE) -DTROUPE_TESTS=ON >/dev/null
	cmake --build build --target benchmarks
	tests/bench/run.py $(ARGS)

format:
	@tools/install-packages lint
	git ls-files '*.h' '*.c' '*.cpp' | xargs clang-format-19 -i

everything:
	@tools/install-packages build test
	@$(CONFIGURE) -DTROUPE_TESTS=ON >/dev/null
	cmake --build build

clean:
	rm -rf build
