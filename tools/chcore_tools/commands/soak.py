"""Run HTTP and SQLite under load while processes are migrated and killed at random.

Each boot has a fresh disk and the next seed, and lasts at most a minute. The first failure ends the
run, and prints the command that repeats it.
"""

from __future__ import annotations

import argparse
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ..base import arguments, paths, process
from ..base.errors import ToolError
from ..setup import builder, packages

_BOOT_SECONDS = 60
_GRACE_SECONDS = 240  # for a boot and the last round, on a busy host
_SEEDS = 10**9
_LOG_LINES = 40


def _seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of up to 9 digits")
    return int(text)


def _chcore(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, str(paths.TOOL), *map(str, words)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        preexec_fn=process.dying_with_parent(),
    )


def _boot(seed: int, cpus: int, seconds: int, disk: Path) -> bool:
    run = [
        *("run", "--cpus", cpus, "--disk", disk, "--timeout", seconds + _GRACE_SECONDS),
        *("--add", f"{paths.BUILD / 'tests' / 'guest' / 'chaos'}:/bin/chaos"),
        *("-c", f"chaos {seed} {seconds}"),
    ]
    for command in (["mkfs", disk, "--size", "32M"], run, ["fsck", disk]):
        done = _chcore(*command)
        if done.returncode != 0:
            print(*done.stderr.splitlines()[-_LOG_LINES:], done.stdout, sep="\n", file=sys.stderr)
            return False
        if command is run:
            print(done.stdout, end="", flush=True)
    return True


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
        with tempfile.TemporaryDirectory(prefix="chcore-soak-") as folder:
            if not _boot(seed, cpus, seconds, Path(folder, "disk.img")):
                again = f"make soak ARGS='--seed {seed} --cpus {cpus} --seconds {seconds}'"
                raise ToolError(f"seed {seed} failed on {cpus} CPUs; to repeat it: {again}")
    return 0
