"""Runs the commands once, in a machine of their own, while the profiler's plugin counts.

The plugin counts only what runs, whereas the guest's clock would count a `sleep` too. On both
systems the programs are in /tmp, which is the working folder. Standard output goes to a file there
and is shown afterwards, or the count would mostly be that of two drivers of a serial port.
"""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import paths, process
from ..base.errors import STATUS_CRASH, STATUS_TIMEOUT
from ..binaries import cpio
from ..emulator import serial
from ..evaluation import linux_peer

FOLDER = "/tmp"
COUNTS = "counts"  # the plugin's file, in the run's folder
ONCE = paths.ROOT / "apps" / "bench" / "linux" / "once.c"

_COMMANDS = "/etc/compared"
_OUTPUT = f"{FOLDER}/.output"
_STATUS = b"\nthe commands ended with status "
_SERVERS_VARIABLE = {"kernel": "CHCORE_LIFT", "shared": "CHCORE_LIFT_SHARED"}


class Outcome(NamedTuple):
    output: bytes
    status: int
    mishap: str = ""  # what went wrong with the machine, if the commands never ended


@dataclass(frozen=True)
class Job:
    commands: bytes
    timeout: float

    def failure(self, outcome: Outcome) -> str:
        if outcome.mishap:
            return outcome.mishap
        may_race = re.search(rb"(?<![&>])&(?!&)", self.commands) and b"sleep" not in self.commands
        advice = "; if a client ran before its server was ready, put `sleep 1` between them"
        return f"the commands ended with status {outcome.status}{advice if may_race else ''}"

    def _late(self, output: bytes) -> Outcome:
        return Outcome(
            output,
            STATUS_TIMEOUT,
            f"the commands had not ended after {self.timeout:g} s; start a server with `&` and do "
            "not `wait` for it, or raise --timeout",
        )

    def on_chcore(
        self,
        case: str,
        added: Sequence[str],
        programs: Sequence[str],
        servers: Sequence[str],
        folder: Path,
    ) -> Outcome:
        """`added` are values of `run --add`. `servers` are the `programs` that move as such."""
        variable = _SERVERS_VARIABLE.get("kernel" if case in ("lifted", "direct") else case)
        lifted = shlex.quote(":".join(programs if case == "lifted" else servers))
        script = [
            # The peer has no httpd on port 80 either.
            "kill --no-restart httpd 2>/dev/null",
            # bench moves the servers that it finds in the kernel, and pipes should move too.
            "migrate pipe kernel >/dev/null",
            f"cd {FOLDER}; PATH={FOLDER}:/bin",
            f"{variable}={lifted}" if variable else "",
            f"/bin/bench --once {case} /bin/sh {_COMMANDS} </dev/null >>{_OUTPUT}",
            f"status=$?; /bin/cat {_OUTPUT}; exit $status",
        ]
        (folder / "commands").write_bytes(self.commands)
        command = [sys.executable, str(paths.TOOL), "run", "--icount", "--accel=tcg"]
        command += [f"--timeout={self.timeout}", f"--count-into={folder / COUNTS}"]
        command += [f"--add={request}" for request in (*added, f"{folder}/commands:{_COMMANDS}")]
        command += ["--boot-option=domains=direct"] if case == "direct" else []
        done = subprocess.run(
            [*command, "-c", "\n".join(script)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            preexec_fn=process.dying_with_parent(),
        )
        # The commands may themselves end with any status, even that of a timeout.
        if serial.power_off_status(done.stderr) == done.returncode:
            return Outcome(done.stdout, done.returncode)
        if done.returncode == STATUS_TIMEOUT:
            return self._late(done.stdout)
        said = done.stderr.decode(errors="replace").splitlines() or ["`run` was killed"]
        return Outcome(done.stdout, STATUS_CRASH, said[-1].removeprefix("chcore: "))

    def on_linux(self, given: Mapping[str, cpio.File], once: Path, folder: Path) -> Outcome:
        """`once` is ONCE, built."""
        # The peer's own BusyBox keeps its place, and comes later in the PATH.
        files = {"/usr" * (path == "/bin/busybox") + path: file for path, file in given.items()}
        search = (FOLDER, "/usr/bin", "/bin")
        # BusyBox's shell would run its own `sort` or `echo` in place of a program of that name.
        aliases = [
            f"alias {match[1]}={path}\n"
            for place in reversed(search)
            for path, file in files.items()
            if file.executable and (match := re.fullmatch(rf"{place}/(\w[\w.+-]*)", path, re.ASCII))
        ]
        files[_COMMANDS] = cpio.File(self.commands)
        files["/peer/start"] = cpio.File(f"{''.join(aliases)}. {_COMMANDS}\n".encode())
        files["/peer/once"] = cpio.File(once.read_bytes(), True)
        script = [
            f"stty -F /dev/ttyS0 raw; cd {FOLDER}",
            f"PATH={':'.join(search)} /peer/once /bin/sh /peer/start >>{_OUTPUT}",
            f"status=$?; cat {_OUTPUT}; echo '{_STATUS.decode()}'$status",
        ]
        try:
            done = subprocess.run(
                linux_peer.machine("\n".join(script), files, True, folder),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.timeout,
                check=False,
                preexec_fn=process.dying_with_parent(),
            )
        except subprocess.TimeoutExpired as late:
            return self._late(late.stdout or b"")
        output, found, rest = done.stdout.rpartition(_STATUS)
        if not found:
            cause = process.cause(done.stderr.decode(errors="replace"))
            return Outcome(done.stdout, STATUS_CRASH, f"the machine stopped early: {cause}")
        return Outcome(output, int(rest.split()[0]))
