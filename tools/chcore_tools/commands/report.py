"""Gather a first report from hardware, in one text file that you can read before you send it.

It has what `doctor` says of this host, the banner, and the output of `monitor`, `selftest` and
`bench ipc`. ChCore boots as it does for `run`, and any other option is `run`'s. With --serial the
machine is a real PC instead. The file is written even if the machine hangs or you press Ctrl-C.
"""

from __future__ import annotations

import argparse
import datetime
import hashlib
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ..base import arguments, files, paths, process
from ..base.errors import ToolError, UsageError, say
from ..emulator import real_pc
from ..setup import builder
from . import run

_COMMANDS = 'monitor; selftest; tests=$?; bench ipc && sh -c "exit $tests"'
_CPU_FIELDS = ("model name", "cpu family", "model", "stepping", "microcode", "flags", "vmx flags")
_TERMINAL_CONTROLS = re.compile(r"\x1b\[[0-9;=?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
_TOOL = (sys.executable, str(paths.TOOL))


def _host() -> Iterator[str]:
    yield f"date: {datetime.date.today()}"
    yield f"image: SHA-256 {hashlib.sha256(paths.ISO.read_bytes()).hexdigest()}"
    if (paths.ROOT / ".git").exists() and shutil.which("git"):
        commit = process.attempt(["git", "-C", paths.ROOT, "describe", "--always", "--dirty"])
        yield f"commit: {commit.strip()}"
    yield f"Linux: {platform.release()}"
    yield process.attempt(["qemu-system-x86_64", "--version"]).partition("\n")[0]
    for line in Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines():
        name, _, value = (part.strip() for part in line.partition(":"))
        if name in _CPU_FIELDS:
            yield f"{name}: {value}"


def _boot(words: list[str]) -> Iterator[bytes]:
    """All that `run` says, its own messages too, in order."""
    with subprocess.Popen(
        [*_TOOL, "run", *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        preexec_fn=process.dying_with_parent(signal.SIGTERM),
    ) as child:
        assert child.stdout
        try:
            while data := child.stdout.read(4096):
                yield data
            child.wait()
        finally:
            child.terminate()
    if child.returncode:
        raise ToolError(f"the run ended with status {child.returncode}", child.returncode)


def _sections(options: argparse.Namespace, rest: list[str]) -> Iterator[bytes]:
    host = "\n".join(_host())
    role = " (which only holds the cable)" if options.serial else ""
    yield f"== the host{role}\n{host}\n\n== chcore doctor\n".encode()
    yield process.attempt([*_TOOL, "doctor"]).encode()
    if options.serial:
        yield f"\n== the PC at {options.serial}\n".encode(errors="replace")
        yield from real_pc.converse(options.serial, options.commands, options.timeout)
    else:
        words = [*rest, "--timeout", f"{options.timeout:g}", "-c", options.commands]
        yield f"\n== chcore run {shlex.join(words)}\n".encode(errors="replace")
        yield from _boot(words)


def main(argv: list[str]) -> int:
    parser = arguments.Parser("report", __doc__, "", "--serial /dev/ttyUSB0 -o pc.txt")
    add = parser.add_argument
    add("--serial", type=Path, metavar="DEVICE", help="the port that leads to a real PC's COM1")
    add("-c", dest="commands", default=_COMMANDS, help="a line to run instead of those three")
    add("--timeout", type=arguments.seconds, default=900, metavar="SECONDS", help="default: 900")
    add(
        "-o",
        dest="output",
        type=arguments.output_file,
        default="chcore-report.txt",
        help="default: chcore-report.txt",
    )
    options, rest = parser.parse_known_args(argv)
    if options.serial and rest:
        raise UsageError(f"{rest[0]} does not apply to a real PC")
    if options.serial:
        real_pc.check(options.serial)
    _, unknown = run.parser().parse_known_args(rest)
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    builder.build(["image"], ["run"])

    said, ending = bytearray(), "it was interrupted"
    try:
        for data in _sections(options, rest):
            said += data
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
        ending = "everything passed"
    except ToolError as error:
        ending = str(error)
        raise
    finally:
        text = _TERMINAL_CONTROLS.sub("", said.decode(errors="replace"))
        with files.replacing(options.output) as draft:
            draft.write_text(f"{text.rstrip()}\n\n== the end: {ending}\n", encoding="utf-8")
        say(f"wrote {options.output}")
    return 0
