"""Carries out the boots of a plan, and gathers their rows. A failure does not stop the rest."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base import paths, process
from ..base.errors import ToolError, say
from ..profiler import counts
from . import conditions, linux_peer, plan
from .result import Result, Row, is_row

_READY = "eval-ready"


def _locked(profile: Sequence[str]) -> float:
    found = re.search(r"([\d,.]+) of the instructions hold the kernel's lock", "\n".join(profile))
    if not found:
        raise ToolError("the profile does not say how long the kernel's lock was held")
    return float(found[1].replace(",", ""))


@dataclass
class Runner:
    result: Result
    added: Sequence[str]  # values of `run --add`
    timeout: float  # for each boot
    _children: list[subprocess.Popen[str]] = field(default_factory=list)
    _stopping: bool = False

    def _script(self, boot: plan.Boot, program: str) -> str:
        # The pause lets the virtual CPUs be pinned before anything is timed.
        lines = [f"echo {_READY} && sleep 1"] if boot.accel == "kvm" else []
        for words in boot.benchmarks:
            benchmark, _, rest = words.partition(" ")
            lines.append(f"{program} {benchmark} --json {rest}")
        return " && ".join(lines)

    def _command(self, boot: plan.Boot, folder: Path) -> list[str]:
        counts_instructions = boot.accel != "kvm"
        if boot.system == "Linux":
            script = self._script(boot, linux_peer.BENCH)
            return linux_peer.command(script, counts_instructions, folder, boot.ports)
        verb = "profile" if boot.name == plan.LOCK else "run"
        command = [sys.executable, str(paths.TOOL), verb, "--accel", boot.accel]
        command += ["--cpus", str(boot.cpus), *(["--icount"] if counts_instructions else [])]
        command += [f"--with={port}" for port in boot.ports]
        command += [f"--add={request}" for request in self.added]
        command += [f"--boot-option={option}" for option in boot.options]
        return [*command, "-c", self._script(boot, "bench")]

    def _listen(self, boot: plan.Boot, child: subprocess.Popen[str], rows: list[Row]) -> list[str]:
        """Add the rows that the guest prints, and return its other lines."""
        others = []
        for line in map(str.strip, child.stdout or ()):
            if line == _READY and not conditions.pin_virtual_cpus(child.pid):
                self.result.warnings.append(f"{boot.title}: found no virtual CPU to pin")
            with suppress(ValueError):
                if is_row(row := json.loads(line)):
                    variant = {"variant": boot.variant} if boot.variant else {}
                    rows.append({**row, "bench": boot.name, "system": boot.system, **variant})
                    continue
            others.append(line)
        return others

    def _boot(self, boot: plan.Boot, folder: Path, rows: list[Row]) -> None:
        with (folder / "log").open("w+", errors="replace") as log:
            child = subprocess.Popen(
                self._command(boot, folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                errors="replace",
                env={**os.environ, "CHCORE_NO_BUILD": "1"},
                preexec_fn=process.dying_with_parent(),
            )
            self._children.append(child)
            start, alarm = time.monotonic(), threading.Timer(self.timeout, child.kill)
            alarm.start()
            with child:
                others = self._listen(boot, child, rows)
            alarm.cancel()
            log.seek(0)
            said = log.read()
        if time.monotonic() - start >= self.timeout:
            raise ToolError(f"timed out after {self.timeout:g} s; see --timeout")
        if boot.system == "ChCore" and rows and "domains are confined" not in said:
            rows.clear()
            raise ToolError("domains were not confined, so the figures are left out")
        if boot.uses_vmfunc and rows and not any(row.get("vmfunc") for row in rows):
            rows.clear()
            raise ToolError("no case ran a VMFUNC, so the figures are left out")
        if child.returncode or (boot.system == "Linux" and linux_peer.FINISHED not in others):
            complaints = [line for line in others if line.startswith(("bench:", "sh:"))]
            raise ToolError(
                complaints[0] if complaints else process.cause("\n".join(others) + said)
            )
        if boot.name == plan.LOCK:
            rows[0]["locked"] = _locked(others)
        if boot.system == "Linux":
            self.result.provenance["Linux peer"] = linux_peer.describe(others)
            if boot.accel != "kvm":
                linux_peer.add_events(rows, counts.read(folder / "counts").regions)

    def _attempt(self, boot: plan.Boot, number: str) -> list[Row]:
        rows: list[Row] = []
        if self._stopping:
            return rows
        start = time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as folder:
                self._boot(boot, Path(folder), rows)
            say(f"[{number}] {boot.title}, in {time.monotonic() - start:.0f} s")
        except ToolError as error:
            if not self._stopping:
                self.result.failures.append(f"{boot.title}: {error}")
                say(f"[{number}] failed: {boot.title}: {error}")
        return rows

    def run(self, boots: Sequence[plan.Boot]) -> None:
        """Counts of instructions do not depend on the host's load, so those boots share it."""
        numbers = [f"{i + 1}/{len(boots)}" for i in range(len(boots))]
        is_timed = any(boot.accel == "kvm" for boot in boots)
        with ThreadPoolExecutor(1 if is_timed else len(conditions.cores())) as pool:
            try:
                for rows in pool.map(self._attempt, boots, numbers):
                    self.result.rows.extend(rows)
            finally:
                self._stopping = True
                for child in self._children:
                    child.kill()
