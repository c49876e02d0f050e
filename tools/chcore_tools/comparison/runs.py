"""Runs the commands once, in a machine of their own, while the profiler's plugin counts.

The plugin counts only what runs, whereas the guest's clock would count a `sleep` too. On both
systems the programs are in /tmp, which is the working folder. Standard output goes to a file there
and is shown afterwards, or the count would mostly be that of two drivers of a serial port. When the
time is up, the guest gets a key on its console, at which keeper.c ends the commands.
"""

from __future__ import annotations

import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import paths, process
from ..base.errors import STATUS_CRASH, STATUS_TIMEOUT
from ..binaries import cpio
from ..emulator import guest_files, session
from ..evaluation import linux_peer

FOLDER = "/tmp"
OWN_FOLDER = "/peer"  # where the guest has the programs of OWN_SOURCES
COUNTS = "counts"  # the plugin's file, in the run's folder
_ONCE = paths.ROOT / "apps" / "bench" / "linux" / "once.c"
_KEEPER = paths.ROOT / "tools" / "keeper" / "keeper.c"
OWN_SOURCES = {"chcore": [_KEEPER], "linux": [_KEEPER, _ONCE]}

_COMMANDS = "/etc/compared"
_OUTPUT = f"{FOLDER}/.output"
_STATUS, _END = "[the commands ended with status ", "[their output ended]"
# By whole paths, since the user's programs come first in PATH.
_SHOW = f'/bin/echo "{_STATUS}$?]"; /bin/cat {_OUTPUT} && /bin/echo "{_END}"'
_KILLED = 128 + signal.SIGKILL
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

    def outcome(self, console: bytes, is_late: bool, cause: str) -> Outcome:
        """From all that a machine printed. `cause` is why it may have stopped early."""
        ending = re.search(re.escape(_STATUS.encode()) + rb"(\d+)\]\n", console)
        output = console.replace(ending[0], b"", 1) if ending else console
        # A daemon may go on writing to standard error.
        before, is_whole, after = output.rpartition(f"{_END}\n".encode())
        output = before + after
        if not is_late:
            if ending and is_whole:
                return Outcome(output, int(ending[1]))
            return Outcome(output, STATUS_CRASH, f"the machine stopped early: {cause}")
        if ending and int(ending[1]) != _KILLED:
            mishap = "the commands ended, but their output had not been shown"
            remedy = "print less"
        else:
            mishap = "the commands had not ended"
            remedy = "start a server with `&` and do not `wait` for it"
        cut = " (the output above is cut short)" if ending and not is_whole else ""
        message = f"{mishap} after {self.timeout:g} s{cut}; {remedy}, or raise --timeout"
        return Outcome(output, STATUS_TIMEOUT, message)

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
            f"{OWN_FOLDER}/keeper /bin/bench --once {case} /bin/sh {_COMMANDS} >>{_OUTPUT}",
            _SHOW,
        ]
        (folder / "commands").write_bytes(self.commands)
        command = [sys.executable, str(paths.TOOL), "run", "--icount", "--accel=tcg"]
        command += [
            f"--timeout={self.timeout}",
            "--key-at-timeout",
            f"--count-into={folder / COUNTS}",
        ]
        command += [f"--add={request}" for request in (*added, f"{folder}/commands:{_COMMANDS}")]
        command += ["--boot-option=domains=direct"] if case == "direct" else []
        done = subprocess.run(
            [*command, "-c", "\n".join(script)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            preexec_fn=process.dying_with_parent(),
        )
        said = done.stderr.decode(errors="replace").splitlines() or ["`run` was killed"]
        is_late = done.returncode == STATUS_TIMEOUT
        return self.outcome(done.stdout, is_late, said[-1].removeprefix("chcore: "))

    def _attend(self, command: list[str], output: Path, complaints: Path) -> bool:
        """Runs Linux's machine, and gives whether it ended in time."""
        with output.open("wb") as stdout, complaints.open("wb") as stderr:
            machine = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                preexec_fn=process.dying_with_parent(),
            )
        with machine:
            try:
                machine.wait(self.timeout)
            except subprocess.TimeoutExpired:
                with suppress(subprocess.TimeoutExpired):
                    machine.communicate(b"\n", session.SECONDS_AFTER_TIMEOUT)
                return False
            finally:
                machine.kill()
        return True

    def on_linux(self, given: guest_files.Added, folder: Path) -> Outcome:
        # The peer's own BusyBox keeps its place, and comes later in the PATH.
        files = {
            "/usr" * (path == "/bin/busybox") + path: file for path, file in given.files.items()
        }
        search = (FOLDER, "/usr/bin", "/bin")
        # BusyBox's shell would run its own `sort` or `echo` in place of a program of that name.
        aliases = [
            f"alias {match[1]}={path}\n"
            for place in reversed(search)
            for path, file in files.items()
            if file.executable and (match := re.fullmatch(rf"{place}/(\w[\w.+-]*)", path, re.ASCII))
        ]
        files[_COMMANDS] = cpio.File(self.commands)
        files[f"{OWN_FOLDER}/start"] = cpio.File(f"{''.join(aliases)}. {_COMMANDS}\n".encode())
        script = [
            f"stty -F /dev/ttyS0 raw -echo; cd {FOLDER}",
            f"PATH={':'.join(search)} {OWN_FOLDER}/keeper {OWN_FOLDER}/once "
            f"/bin/sh {OWN_FOLDER}/start </dev/ttyS0 >>{_OUTPUT}",
            _SHOW,
        ]
        command = linux_peer.machine("\n".join(script), files, True, folder, (), given.folders)
        in_time = self._attend(command, folder / "console", folder / "complaints")
        cause = process.cause((folder / "complaints").read_text(errors="replace"))
        return self.outcome((folder / "console").read_bytes(), not in_time, cause)
