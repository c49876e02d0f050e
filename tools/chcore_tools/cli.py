"""Finds the subcommand, and turns whatever goes wrong in it into one line and a status."""

from __future__ import annotations

import importlib
import os
import signal
import sys
from types import FrameType

from .base import paths
from .base.errors import STATUS_USAGE, ToolError, UsageError, describe, say
from .setup import packages

COMMANDS = {
    "run": "boot ChCore in an emulator",
    "cc": "compile a ChCore program, with gcc's arguments",
    "port": "build nginx, Redis, memcached, BusyBox or a port of your own",
    "new": "start a server of your own, with a client and a test",
    "doctor": "say what this machine offers, and how to mend each gap",
    "report": "gather a first report from this machine's KVM, or from a real PC",
    "bench": "measure the generated gates on this machine's CPU",
    "eval": "redo the papers' evaluations, with Linux as the peer, and write a report",
    "compare": "count what your programs cost in each placement, and on Linux",
    "profile": "show where the instructions go, by process and function",
    "trace": "record calls, migrations and faults, for Perfetto",
    "scan": "list the forbidden sequences in ELF files",
    "rewrite": "remove the accidental ones, as the loader does",
    "survey": "try the rewriter on the programs installed here",
    "mkfs": "make a disk image for `run --disk`",
    "fsck": "check a disk image",
    "extract": "copy the files out of a disk image",
    "build": "set up what is missing, then build",
    "setup": "install packages and fetch third-party sources",
    "install": "build, then install the SDK",
    "package": "build, then pack the SDK as a tarball",
    "size": "count the trusted lines of code, by part",
    "test": "build, then run the tests with pytest",
    "posix": "run the Open POSIX Test Suite, or some of its tests",
    "soak": "migrate and kill processes at random, under load",
    "chroot": "build and test in a freshly installed Debian",
    "lint": "check the code's format and run the linters",
    "gdb": "attach gdb to a machine started with `run --gdb`",
}
BUILD_STEPS = ("check-cycles", "check-kernel", "make-image", "make-sysroot", "build-upstream")
CHECKOUT_ONLY = (
    "build",
    "setup",
    "install",
    "package",
    "test",
    "posix",
    "soak",
    "chroot",
    "lint",
    "eval",
)


def _offered() -> list[str]:
    return [name for name in COMMANDS if not (paths.IS_SDK and name in CHECKOUT_ONLY)]


def _overview() -> str:
    lines = ["usage: chcore COMMAND [ARGUMENTS]", "", "commands:"]
    lines += [f"  {name:8}{COMMANDS[name]}" for name in _offered()]
    lines += ["", "`chcore COMMAND --help` says more.", "", "example:", "  chcore run -c ps"]
    return "\n".join(lines)


def _dispatch(argv: list[str]) -> int:
    if not argv:
        print(_overview(), file=sys.stderr)
        return STATUS_USAGE
    if argv[0] == "help" and len(argv) == 2:
        argv = [argv[1], "--help"]
    name = argv[0]
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if name not in COMMANDS and name not in BUILD_STEPS:
        raise UsageError(f"unknown command '{name}'; the commands are {', '.join(_offered())}")
    if name not in _offered() and paths.IS_SDK:
        raise UsageError(f"`{name}` works on ChCore's own source: run tools/chcore in a checkout")
    package = "commands" if name in COMMANDS else "steps"
    module = importlib.import_module(f"{__package__}.{package}.{name.replace('-', '_')}")
    return int(module.main(argv[1:]))


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Leave by an exception, so that children are ended and the terminal is restored."""
    raise SystemExit(128 + number)


def main(argv: list[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    try:
        return _dispatch(argv)
    except ToolError as error:
        say(str(error))
        return error.status
    except KeyboardInterrupt:
        say("interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python would complain when it flushes the closed stream on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        is_tool = isinstance(error, FileNotFoundError) and error.filename in packages.PROVIDERS
        say(packages.lack_of(error.filename) if is_tool else describe(error))
        return 1
