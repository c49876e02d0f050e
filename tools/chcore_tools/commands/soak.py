"""Run HTTP and SQLite under load while processes are migrated and killed at random, and greedy
programs take all that they can.

Each boot has a fresh disk and the next seed, and lasts about a minute. The first failure ends the
run, and prints the command that repeats it.
"""

from __future__ import annotations

import argparse
import functools
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..base import arguments, paths, process
from ..base.errors import STATUS_FILES_LOST, ToolError, say
from ..emulator import kvm
from ..setup import builder, packages

_BOOT_SECONDS = 60
_GRACE_SECONDS = 240  # for a boot and the last round, on a busy host
_SEEDS = 10**9
_LOG_LINES = 40

# Every server is stopped, so that no cache is taken for a leak, or hides one. A run that ends
# without `fs` has the status for files that may be lost, though they were synced.
_LAST_LOOK = (
    "sync && kill --no-restart httpd socket tcpip loopback pipe fs virtio-blk ramdisk && "
    "migrate procmgr user && sleep 0.5 && free --json && ps --json"
)
_SURVIVORS = ("procmgr", "sh")


def _seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of up to 9 digits")
    return int(text)


def _chcore(*words: object) -> subprocess.CompletedProcess[str]:
    return process.captured([sys.executable, paths.TOOL, *map(str, words)])


def _boot(commands: str, cpus: int, seconds: int) -> list[dict[str, Any]] | None:
    """The JSON lines that the commands and the last look print, or None after a failure."""
    programs = paths.BUILD / "tests" / "guest"
    with tempfile.TemporaryDirectory(prefix="chcore-soak-") as folder:
        disk = Path(folder, "disk.img")
        run = [
            *("run", "--accel", "tcg" if kvm.shortcoming() else "kvm"),  # it needs the monitor
            *("--cpus", cpus, "--disk", disk, "--timeout", seconds + _GRACE_SECONDS),
            *(f"--add={programs / name}:/bin/{name}" for name in ("chaos", "famine", "greed")),
            *("-c", f"{commands} && {_LAST_LOOK}"),
        ]
        printed = ""
        for command in (["mkfs", disk, "--size", "32M"], run, ["fsck", disk]):
            done = _chcore(*command)
            if done.returncode != (STATUS_FILES_LOST if command is run else 0):
                log = done.stderr.splitlines()[-_LOG_LINES:]
                print(*log, done.stdout, sep="\n", file=sys.stderr)
                return None
            printed += done.stdout
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


def _still_in_use(rows: list[dict[str, Any]]) -> dict[str, int]:
    """procmgr and the shell live on, and may have touched more of their own pages."""
    (free,) = (row for row in rows if "used_bytes" in row)
    found = {name: free[name] for name in ("used_bytes", "job_bytes", "processes", "threads")}
    found["used_bytes"] -= sum(row["memory_bytes"] for row in rows if row.get("name") in _SURVIVORS)
    return found


@functools.cache
def _in_use_without_chaos(cpus: int) -> dict[str, int] | None:
    rows = _boot("true", cpus, 0)
    return _still_in_use(rows) if rows else None


def _passes(seed: int, cpus: int, seconds: int) -> bool:
    expected = _in_use_without_chaos(cpus)
    commands = f"famine {seed} {seconds} & chaos {seed} {seconds} && wait $!"
    rows = _boot(commands, cpus, seconds) if expected else None
    if not rows:
        return False
    totals = {k: v for row in rows if "rounds" in row or "hogs" in row for k, v in row.items()}
    print(json.dumps(totals), flush=True)
    found = _still_in_use(rows)
    if found != expected:
        say(f"not everything came back: {found} is in use, and without chaos {expected}")
    return found == expected


def main(argv: list[str]) -> int:
    parser = arguments.Parser("soak", __doc__, "--seconds 3600", "--seed 7 --cpus 4 --seconds 60")
    add = parser.add_argument
    add("--seconds", type=arguments.seconds, default=300, help="of chaos in all (default: 300)")
    add("--seed", type=_seed, default=random.randrange(_SEEDS), help="default: a random one")
    add("--cpus", type=arguments.cpu_count, metavar="N", help="default: 2 and 4 in turn")
    options = parser.parse_args(argv)

    builder.build(groups=["run"])
    packages.find("qemu-system-x86_64")  # or its lack would be blamed on a seed
    total = math.ceil(options.seconds)
    for number, spent in enumerate(range(0, total, _BOOT_SECONDS)):
        seed = (options.seed + number) % _SEEDS
        cpus = options.cpus or (2, 4)[number % 2]
        seconds = min(_BOOT_SECONDS, total - spent)
        if not _passes(seed, cpus, seconds):
            again = f"make soak ARGS='--seed {seed} --cpus {cpus} --seconds {seconds}'"
            raise ToolError(f"seed {seed} failed on {cpus} CPUs; to repeat it: {again}")
    return 0
