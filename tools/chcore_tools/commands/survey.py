"""Run the rewriter over the x86-64 programs and libraries on this machine, changing none, and
count the sequences that it removes and, by reason, those that it leaves.

Copies of one file count once. "In functions" means within the bounds that a symbol, an unwind
entry or Go's table gives, which is where compilers put their code. The status is 1 if less than
99% of the accidental sequences there are removed.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base.arguments import Parser
from ..base.errors import ToolError, UsageError, say
from ..binaries import rewriter

_GOAL = 0.99
_FOLDERS = (Path("/usr"), Path("/opt"))
_MAGIC = b"\x7fELF\x02\x01"
_LINKED_FOR_X86_64 = (b"\x02\x00\x3e\x00", b"\x03\x00\x3e\x00")  # e_type and e_machine


def _digest(path: Path) -> bytes | None:
    """None for anything but a readable x86-64 program or library."""
    try:
        with path.open("rb") as file:
            header = file.read(20)
            if not header.startswith(_MAGIC) or header[16:] not in _LINKED_FOR_X86_64:
                return None
            digest = hashlib.sha256(header)
            while block := file.read(1 << 20):
                digest.update(block)
            return digest.digest()
    except OSError:
        return None


def _files(roots: list[Path]) -> Iterator[Path]:
    for root in roots:
        if root.is_file():
            yield root
        for folder, folders, names in os.walk(root):
            folders.sort()
            paths = (Path(folder, name) for name in sorted(names))
            yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _programs(roots: list[Path]) -> Iterator[Path]:
    seen: set[bytes | None] = {None}
    for path in _files(roots):
        digest = _digest(path)
        if digest not in seen:
            seen.add(digest)
            yield path


def _examine(path: Path) -> list[rewriter.Site] | None:
    try:
        return rewriter.rewrite(path)
    except ToolError as error:
        say(f"skipped {error}")
        return None


def _print_table(sites: list[rewriter.Site]) -> None:
    counts = Counter((site.outcome, site.in_function) for site in sites)
    reasons = {site.outcome: "" if site.removed else site.reason for site in sites}
    print(f"{'outcome':12}{'in functions':>14}{'elsewhere':>11}")
    for outcome in sorted(reasons, key=lambda name: (name != "removed", name)):
        row = f"{outcome:12}{counts[outcome, True]:14}{counts[outcome, False]:11}"
        print(f"{row}  {reasons[outcome]}".rstrip())


def main(argv: list[str]) -> int:
    parser = Parser("survey", __doc__, "", "--list /usr/bin")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: /usr /opt")
    parser.add_argument("--list", action="store_true", help="name each sequence that is left")
    parser.add_argument("--json", action="store_true", help="every sequence, then the totals")
    options = parser.parse_args(argv)
    for path in options.paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist; check the path")

    rewriter.build()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(_examine, _programs(options.paths or list(_FOLDERS))))
    sites = [site for result in results for site in result or ()]
    accidental = [site for site in sites if site.in_function and site.outcome != "deliberate"]
    removed = sum(site.removed for site in accidental)
    totals = {
        "files": len(results),
        "skipped": results.count(None),
        "files_with_sequences": sum(map(bool, results)),
        "accidental": len(accidental),
        "removed": removed,
    }
    if options.json:
        for line in (*(site._asdict() for site in sites), totals):
            print(json.dumps(line))
    else:
        for site in sites:
            if options.list and not site.removed:
                print(f"{site}: {site.reason}")
        summary = "{files} files, {skipped} skipped, {files_with_sequences} with sequences"
        print(summary.format(**totals))
        _print_table(sites)
        share = f" ({removed / len(accidental):.2%})" if accidental else ""
        print(f"removed {removed} of {len(accidental)} accidental sequences in functions{share}")
    return 0 if removed >= _GOAL * len(accidental) else 1
