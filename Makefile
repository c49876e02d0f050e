# The front door. The work is done by tools/chcore and CMake; docs/building.md has the details.
CHCORE := tools/chcore
BUILD := $(or $(CHCORE_BUILD),build)

.PHONY: all run test soak eval lint format qemu qemu-gdb gdb clean distclean help python
.PHONY: install package size test-quick test-posix test-debian-13
.NOTPARALLEL:

all: python ## build everything
	@$(CHCORE) build

run: python ## boot, run the demo, leave a shell (ARGS: options of `chcore run`)
	@$(CHCORE) run --demo $(ARGS)

qemu: python ## boot to a shell
	@$(CHCORE) run $(ARGS)

qemu-gdb: python ## the same, but wait for `make gdb`
	@$(CHCORE) run --gdb $(ARGS)

gdb: python ## attach gdb to `make qemu-gdb`
	@$(CHCORE) gdb $(ARGS)

test: python ## test every feature (ARGS: arguments of pytest)
	@$(CHCORE) test $(ARGS)

test-quick: python ## the tests to run before each commit
	@$(CHCORE) test -n 2 @tests/quick.txt $(ARGS)

test-posix: python ## the Open POSIX Test Suite (ARGS: only these tests)
	@$(CHCORE) posix $(ARGS)

test-debian-13: python ## `make run` and `make test` in a fresh Debian 13 chroot; needs root
	@$(CHCORE) chroot 13 $(ARGS)

soak: python ## the long tests and the chaos run; with ARGS (--seconds, --seed, --cpus) only the latter
	@$(if $(ARGS),,$(CHCORE) test -n 2 -m soak)
	@$(CHCORE) soak $(ARGS)

eval: python ## redo the papers' evaluations into build/eval (ARGS: options of `chcore eval`)
	@$(CHCORE) eval $(ARGS)

lint: python ## check the format and run the linters (FILES: only these)
	@$(CHCORE) lint $(FILES)

format: python ## reformat the code (FILES: only these)
	@$(CHCORE) lint --format $(FILES)

# By way of the environment, so that any character may be in the path.
PREFIX ?= /usr/local
install: export SDK_PREFIX = $(DESTDIR)$(PREFIX)
install: python ## install the SDK (PREFIX: where; /usr/local by default)
	@$(CHCORE) install "$$SDK_PREFIX"

package: python ## pack the SDK as build/chcore-sdk.tar.gz
	@$(CHCORE) package

size: python ## count the trusted lines, by part
	@$(CHCORE) size

# Only a folder that the build has marked as its own is emptied: CHCORE_BUILD could name any.
clean: ## remove what was built, but keep third-party sources and libraries
	@if [ -f '$(BUILD)/settings.cmake' ]; then \
	    find '$(BUILD)/' -mindepth 1 -maxdepth 1 ! -name deps -exec rm -rf {} +; fi

distclean: clean ## remove those too
	@rm -rf build/deps

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

python:
	@tools/need-python
