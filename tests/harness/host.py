"""Runs `tools/chcore`, and boots the system with it."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from chcore_tools.base.paths import BUILD, TOOL
from chcore_tools.emulator import kvm

CHCORE = [sys.executable, str(TOOL)]
TIMEOUT = 120
# For tests that name no number. Machines run side by side, and an emulated CPU that waits for
# another spins, so more than one each makes a small host crawl.
CPUS = os.environ.get("CHCORE_CPUS", "1")


@dataclass(frozen=True, repr=False)
class Result:
    status: int
    stdout: str
    stderr: str

    def __repr__(self):
        return f"status {self.status}\n--- stdout\n{self.stdout}\n--- stderr\n{self.stderr}"

    @property
    def lines(self):
        return self.stdout.splitlines()

    def json(self):
        """The objects that commands printed with --json."""
        return [json.loads(line) for line in self.lines if line.startswith("{")]

    def check(self):
        """Asserts success, and gives the result back."""
        assert self.status == 0, str(self)
        return self


def chcore(*arguments, timeout=TIMEOUT, stdin=b"", env=None, cwd=None):
    """Runs the tool. `env` adds to the environment."""
    done = subprocess.run(
        [*CHCORE, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        timeout=timeout,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
        check=False,
    )
    streams = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
    return Result(done.returncode, *streams)


@contextmanager
def run_arguments(add=None, programs=(), options=(), boot_options=None, timeout=TIMEOUT):
    """The arguments of `chcore run`.

    add: guest path -> a Path on the host, or the contents as str or bytes
    programs: names of TEST programs, which appear in /bin
    options: further arguments, such as ["--icount"]
    boot_options: key -> value
    """
    files = {f"/bin/{name}": BUILD / "tests" / "guest" / name for name in programs}
    arguments = ["run", "--timeout", str(timeout), *map(str, options)]
    if not {"--cpus", "--icount"} & set(arguments):
        arguments += ["--cpus", CPUS]
    if "--accel" not in arguments and kvm.lacks_only_nesting():
        arguments += ["--accel", "tcg"]  # most tests need placement `kernel`
    for key, value in (boot_options or {}).items():
        arguments += ["--boot-option", f"{key}={value}"]
    with tempfile.TemporaryDirectory() as folder:
        for index, (guest, source) in enumerate({**files, **(add or {})}.items()):
            host = source if isinstance(source, Path) else Path(folder, str(index))
            if host is not source:
                host.write_bytes(source.encode() if isinstance(source, str) else source)
            arguments += ["--add", f"{host}:{guest}"]
        yield arguments


def run(commands, *, timeout=TIMEOUT, **machine):
    """Boots, runs shell commands and powers off. The keywords are those of `run_arguments`."""
    with run_arguments(timeout=timeout, **machine) as arguments:
        return chcore(*arguments, "-c", commands, timeout=timeout + 30)


def run_each(commands, **machine):
    """Runs name -> command in one boot, and gives name -> Result.

    Every result has the whole boot's stderr. The command that the machine died in, and those
    after it, get the tool's status.
    """
    script = "".join(f"{command}\necho @@end $?\n" for command in commands.values())
    whole = run(script, **machine)
    pieces = re.split(r"@@end (\d+)\n", whole.stdout)
    results = [
        Result(int(pieces[i + 1]), pieces[i], whole.stderr) for i in range(0, len(pieces) - 1, 2)
    ]
    unfinished = Result(whole.status or 1, pieces[-1], whole.stderr)
    return {name: results[i] if i < len(results) else unfinished for i, name in enumerate(commands)}


def free_port():
    """Of 127.0.0.1, for --port or --gdb-port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def compile_program(folder, name, source, *flags):
    """Builds C source text with `chcore cc`, and gives the program's path."""
    (folder / f"{name}.c").write_text(source)
    chcore("cc", *flags, "-o", folder / name, folder / f"{name}.c").check()
    return folder / name
