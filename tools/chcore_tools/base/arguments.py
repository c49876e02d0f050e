"""Command-line parsing shared by the subcommands."""

from __future__ import annotations

import argparse
import math
import os
import re
from pathlib import Path
from typing import NoReturn

from .errors import UsageError

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
MOST_CPUS = 32  # that the kernel uses


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line long and whose help ends with examples."""

    def __init__(self, command: str, description: str | None, *examples: str) -> None:
        super().__init__(
            prog=f"chcore {command}",
            description=description,
            epilog="examples:\n" + "\n".join(f"  chcore {command} {e}".rstrip() for e in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def size(text: str) -> int:
    """Bytes, from `512M`, `2GiB` and the like. A bare number counts MiB, as it does for QEMU."""
    match = re.fullmatch(r"([0-9]{1,15})(?:([KMG])(?:i?B)?)?", text, re.IGNORECASE)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 512M or 2G")
    return int(match[1]) * {"K": KIB, "M": MIB, "G": GIB}[(match[2] or "M").upper()]


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return value


def output_file(text: str) -> Path:
    """A file that will be replaced whole. It is checked before the work, which may be long."""
    path = Path(os.path.realpath(text))
    if path.exists() and not path.is_file():
        raise argparse.ArgumentTypeError(f"'{text}' is not a regular file")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder of '{text}' does not exist")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise argparse.ArgumentTypeError(f"you may not write in the folder of '{text}'")
    return path if Path(text).is_symlink() else Path(text)


def _whole_number(text: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to {most}")
    return int(text)


def cpu_count(text: str) -> int:
    return _whole_number(text, 255)


def count(text: str) -> int:
    return _whole_number(text, 1_000_000)


def tcp_port(text: str) -> int:
    return _whole_number(text, 65535)
