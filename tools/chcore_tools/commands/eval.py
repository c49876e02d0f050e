"""Compare the kernel's path, SkyBridge, UnderBridge, HyBridge, EPK and Linux on this machine.

Under KVM the figures are cycles. If KVM lacks protection keys or nested virtualization, they are
instructions, counted by emulators. The tables go to standard output; results.json, report.html
and the plots go to a folder. The status is 1 if a benchmark failed, but not for a missed goal.
"""

from __future__ import annotations

import argparse
import re
import time
from pathlib import Path

from ..base import arguments, files, paths
from ..base.errors import ToolError, UsageError, say
from ..emulator import guest_files, kvm
from ..evaluation import conditions, host, linux_peer, manual, plan, report, result, runner
from ..ports import build, recipe
from ..setup import bochs, builder, linux, python_env

_EMULATED_VMFUNC = (
    "KVM emulates a nested guest's VMFUNC with a VM exit, so SkyBridge, HyBridge and EPK take "
    "more cycles here than they would on the CPU alone"
)


def _names(text: str) -> list[str]:
    for name in (names := text.split(",")):
        if name not in plan.NAMES:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(plan.NAMES)}")
    return names


def _workload(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(\w[\w-]*)=(\S.*)", text, re.ASCII)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=COMMAND on one line")
    return match[1], match[2]


def _options(argv: list[str]) -> argparse.Namespace:
    parser = arguments.Parser(
        "eval", __doc__, "--quick", "--add sort:/bin/sort --workload 'sort=sort /www/index.html'"
    )
    add = parser.add_argument
    add("--quick", action="store_true", help="fewer cases, but all that the goals need")
    add("--only", type=_names, metavar="NAME,...", help=f"some of: {', '.join(plan.NAMES)}")
    add("--icount", action="store_true", help="count instructions even where KVM would do")
    add(
        "--workload",
        type=_workload,
        metavar="NAME=COMMAND",
        action="append",
        default=[],
        help="time a program of yours in each placement, in place of the stock set (repeatable)",
    )
    add("--add", metavar="HOSTFILE:GUESTPATH", action="append", default=[], help="as for `run`")
    add("--timeout", type=arguments.seconds, default=1800, metavar="SECONDS", help="for each boot")
    add(
        "-o",
        "--output",
        type=Path,
        default=paths.BUILD / "eval",
        metavar="FOLDER",
        help="default: build/eval",
    )
    add(
        "--from",
        dest="source",
        type=Path,
        metavar="JSON",
        help="report an earlier result again; with --only, after measuring those anew",
    )
    add("--update-docs", action="store_true", help="rewrite the figures in the README and manual")
    options = parser.parse_args(argv)
    if options.source and (options.quick or options.workload or options.icount or options.add):
        raise UsageError("--from takes only --only, --timeout, --output and --update-docs")
    is_partial = options.quick or options.only or options.workload
    if options.update_docs and is_partial and not options.source:
        raise UsageError("--update-docs needs the whole evaluation")
    if len(dict(options.workload)) < len(options.workload):
        raise UsageError("two workloads have the same name")
    guest_files.collect(options.add, linux_peer.MEMORY_MIB * arguments.MIB)
    return options


def _measure_host(names: list[str], found: result.Result) -> None:
    for name in (name for name in plan.HOST if name in names):
        say(f"on the host: {name}")
        try:
            found.rows.extend(host.BENCHMARKS[name]())
        except ToolError as error:
            if "protection keys" in str(error):
                found.warnings.append(f"no `{name}` on the host: {error}")
            else:
                found.failures.append(f"host: {name}: {error}")


def _prepare(boots: list[plan.Boot]) -> None:
    """Build everything first, so that no boot waits for a build or is disturbed by one."""
    has_peer = any(boot.system == "Linux" for boot in boots)
    has_bochs = any(boot.accel == "bochs" for boot in boots)
    targets = ["image", *(linux_peer.TARGETS if has_peer else ())]
    builder.build(targets, ["run", "eval", *(["bochs"] if has_bochs else [])])
    if has_peer:
        linux.ensure()
    if has_bochs:
        bochs.ensure()
    ports = {(name, boot.system == "Linux") for boot in boots for name in boot.ports}
    for name, is_for_linux in sorted(ports):
        build.ensure(recipe.find(name), "linux" if is_for_linux else "chcore")
    python_env.ensure("plots")


def _measure(options: argparse.Namespace, unit: str | None) -> result.Result:
    """`unit` is that of an earlier result, which this one is to join."""
    names = options.only or ([] if options.workload else plan.NAMES)
    asked = "--icount was given" if options.icount else None
    obstacle = "the earlier result does" if unit == "instructions" else asked or kvm.shortcoming()
    if obstacle and unit == "cycles":
        raise ToolError(f"the earlier result is in cycles, but {obstacle}")
    cores = min(len(conditions.cores()), arguments.MOST_CPUS)
    real = None if obstacle else plan.Kvm(cores, conditions.is_intel())
    boots = plan.boots(names, dict(options.workload), options.quick, real)
    warnings = list(conditions.warnings()) if real or set(names) & set(plan.HOST) else []
    if any(boot.uses_vmfunc and boot.accel == "kvm" for boot in boots):
        warnings.append(_EMULATED_VMFUNC)
    for warning in warnings:
        say(f"warning: {warning}")
    if obstacle:
        say(f"counting instructions, since {obstacle}")
    _prepare(boots)

    how = "TCG, one CPU, -icount" if obstacle else "KVM, with pinned virtual CPUs"
    provenance = {**conditions.provenance(), "Guests": how + (", --quick" if options.quick else "")}
    if any(boot.accel == "bochs" for boot in boots):
        provenance["Guests with VMFUNC"] = "Bochs as a Tiger Lake, one CPU, `pcid=off`"
    provenance |= {f"Workload {name}": f"`{line}`" for name, line in options.workload}
    found = result.Result("instructions" if obstacle else "cycles", provenance, warnings=warnings)
    start = time.monotonic()
    _measure_host(names, found)
    runner.Runner(found, options.add, options.timeout).run(boots)
    say(f"measured {len(found.rows)} cases in {time.monotonic() - start:.0f} s")
    return found


def main(argv: list[str]) -> int:
    options = _options(argv)
    earlier = result.load(options.source) if options.source else None
    options.output.mkdir(parents=True, exist_ok=True)
    if earlier and options.only:
        found = earlier.renewed(options.only, _measure(options, earlier.unit))
    else:
        found = earlier or _measure(options, None)

    # This comes first, so that `--from` can take up whatever goes wrong below.
    result.save(found, options.output / "results.json")
    text = report.text(found)
    files.update(options.output / "tables.txt", text)
    say(f"the report is {report.write(found, options.output)}")
    print(text, end="")
    for failure in found.failures:
        say(f"failed: {failure}")
    if options.update_docs:
        manual.update(found, paths.ROOT)
        say(f"rewrote the figures in {' and '.join(manual.PAGES)}")
    return 1 if found.failures else 0
