"""Say what this machine offers ChCore, and what to do about each gap. It changes nothing.

`missing` marks what stops ChCore from building or running, and makes the status 1. `note` marks
what only some commands need, or what makes ChCore faster.
"""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import paths
from ..base.arguments import Parser
from ..emulator import kvm
from ..setup import packages


class Finding(NamedTuple):
    check: str
    state: str  # ok, note or missing
    detail: str


class Need(NamedTuple):
    group: str  # of packages
    purpose: str
    is_required: bool = False


_SDK_NEEDS = (
    Need("compile", "`cc`", is_required=True),
    Need("run", "`run`", is_required=True),
    Need("debug", "`gdb`"),
    Need("uefi", "`--firmware uefi`"),
    Need("bochs", "`--accel bochs`"),
)
_CHECKOUT_NEEDS = (
    Need("build", "`make`", is_required=True),
    *(Need(group, "`make test`") for group in ("clients", "porting", "model", "git")),
    Need("eval", "`make eval`"),
    Need("lint", "`make lint`"),
)


def _software(need: Need) -> Finding:
    state = "missing" if need.is_required else "note"
    if packages.has_apt() and (absent := packages.absent(list(packages.GROUPS[need.group]))):
        advice = f"as root, run: apt-get install {' '.join(absent)}"
        return Finding(need.group, state, f"{need.purpose} needs packages; {advice}")
    if lost := packages.lacking(need.group):
        names = dict.fromkeys(packages.PROVIDERS[name] for name in lost)
        advice = f"install your system's {', '.join(names)}"
        return Finding(need.group, state, f"{need.purpose} needs {', '.join(lost)}; {advice}")
    return Finding(need.group, "ok", f"{need.purpose} has what it needs")


def _cpu() -> Iterator[Finding]:
    if platform.machine() != "x86_64":
        yield Finding("cpu", "missing", f"this is {platform.machine()}; use an x86-64 machine")
    flags = set(re.findall(r"\w+", Path("/proc/cpuinfo").read_text()))
    if "ospke" in flags:
        yield Finding("pku", "ok", "the CPU has protection keys, so `bench gate` works")
    else:
        remedy = (
            "boot Linux without `nopku`"
            if "pku" in flags
            else "use a CPU that has them, or have the hypervisor pass `pku` on"
        )
        yield Finding("pku", "note", f"no protection keys for `bench gate`; {remedy}")


def _kvm() -> Iterator[Finding]:
    gaps = kvm.gaps()
    for check, offer in kvm.OFFERS.items():
        if check in gaps:
            yield Finding(check, "note", gaps[check])
        elif "kvm" not in gaps:
            yield Finding(check, "ok", offer)
    how = "emulate the CPU: everything works, but its times mean nothing" if gaps else "use KVM"
    if kvm.lacks_only_nesting():
        how = f"use KVM without the monitor: {kvm.WITHOUT_NESTING}"
    yield Finding("accel", "note" if gaps else "ok", f"`run` will {how}")


def _image() -> Finding:
    if paths.ISO.exists():
        return Finding("image", "ok", str(paths.ISO))
    if paths.IS_SDK:
        return Finding("image", "missing", f"there is no {paths.ISO}; install the SDK again")
    return Finding("image", "note", "not built yet; run `make`")


def main(argv: list[str]) -> int:
    parser = Parser("doctor", __doc__, "", "--json")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args(argv)
    needs = _SDK_NEEDS if paths.IS_SDK else _SDK_NEEDS + _CHECKOUT_NEEDS
    findings = [*_cpu(), *_kvm(), *map(_software, needs), _image()]
    for finding in findings:
        line = f"{finding.state:9}{finding.check:9}{finding.detail}"
        print(json.dumps(finding._asdict()) if options.json else line)
    return int(any(finding.state == "missing" for finding in findings))
