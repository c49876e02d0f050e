"""What a measurement was made on, what may have disturbed it, and the pinning of virtual CPUs."""

from __future__ import annotations

import datetime
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from ..base import paths, process, target
from ..base.errors import ToolError

_CPUS = "sys/devices/system/cpu"


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _cpuinfo(key: str, root: Path = Path("/")) -> str:
    match = re.search(rf"^{key}\s*: (.*)", _read(root / "proc/cpuinfo"), re.MULTILINE)
    return match[1] if match else ""


def is_intel() -> bool:
    return _cpuinfo("vendor_id") == "GenuineIntel"


def _commit() -> str:
    describe = ["describe", "--always", "--dirty= with local changes"]
    try:
        return process.output(["git", "-C", paths.ROOT, *describe]).strip()
    except (ToolError, OSError):
        return "unknown"


def provenance() -> dict[str, str]:
    def version(program: str) -> str:
        return process.output([program, "--version"]).splitlines()[0]

    virtual = ", in a virtual machine" if "hypervisor" in _cpuinfo("flags").split() else ""
    return {
        "Commit": _commit(),
        "Date": f"{datetime.datetime.now(datetime.timezone.utc):%Y-%m-%d %H:%M} UTC",
        "Host CPU": f"{_cpuinfo('model name')} (family {_cpuinfo('cpu family')}, "
        f"model {_cpuinfo('model')}), {os.cpu_count()} CPUs{virtual}",
        "Host system": f"{platform.system()} {platform.release()}",
        "Emulator": version("qemu-system-x86_64"),
        "Compiler": version(target.COMPILER),
    }


def warnings(root: Path = Path("/")) -> Iterator[str]:
    """What makes figures in cycles less repeatable here. Counts of instructions do not care."""
    cpus, flags = root / _CPUS, set(_cpuinfo("flags", root).split())
    if _read(cpus / "intel_pstate/no_turbo") == "0" or _read(cpus / "cpufreq/boost") == "1":
        yield "turbo is on, so a tick of the time-stamp counter is not a cycle of the core"
    elif "hypervisor" in flags:
        yield "this is a virtual machine, which cannot tell whether turbo is on"
    if not {"constant_tsc", "nonstop_tsc"} <= flags:
        yield "the time-stamp counter is unstable: the CPU does not promise it a constant rate"
    sources = _read(root / "sys/devices/system/clocksource/clocksource0/available_clocksource")
    if sources and "tsc" not in sources.split():
        yield "the time-stamp counter is unstable: Linux has rejected it as a clock"
    governor = _read(cpus / "cpu0/cpufreq/scaling_governor")
    if governor not in ("", "performance"):
        yield f"the frequency governor is {governor}, and not performance"
    load = _read(root / "proc/loadavg").split()
    if load and float(load[0]) > (os.cpu_count() or 1) / 2 + 0.5:
        yield f"the machine is busy (load {load[0]}), which disturbs figures in cycles"


def cores() -> list[int]:
    """One allowed CPU of each core, the last first, since interrupts favour the first."""
    found: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0), reverse=True):
        siblings = _read(Path("/", _CPUS, f"cpu{cpu}/topology/thread_siblings_list"))
        found.setdefault(siblings or str(cpu), cpu)
    return list(found.values())


def _threads(pid: int) -> Iterator[Path]:
    for task in Path(f"/proc/{pid}/task").glob("*"):
        yield task
        for child in _read(task / "children").split():
            yield from _threads(int(child))


def pin_virtual_cpus(pid: int) -> int:
    """Give a core to each virtual CPU of the QEMU that `pid` is or has started. Counts them."""
    available, pinned = cores(), 0
    for task in _threads(pid):
        if match := re.match(r"CPU (\d+)/", _read(task / "comm")):
            os.sched_setaffinity(int(task.name), {available[int(match[1]) % len(available)]})
            pinned += 1
    return pinned
