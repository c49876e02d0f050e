"""What `profile` prints: hot functions by process, folded stacks, and one function's code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ..base import process
from ..base.errors import ToolError
from .counts import Counts
from .places import Image, Place

Stacks = Counter[tuple[str, ...]]  # the process, then functions from the outermost


def fold(counts: Counts, places: Sequence[Place]) -> Stacks:
    stacks: Stacks = Counter()
    chains: list[tuple[str, ...]] = [()]
    for node in counts.nodes:
        place = places[node.block]
        chains.append((*chains[node.parent], place.function))
        if node.runs:
            length = len(counts.blocks[node.block].instructions)
            stacks[(place.process, *chains[-1])] += node.runs * length
    return stacks


def folded_lines(stacks: Stacks) -> str:
    return "".join(f"{';'.join(stack)} {count}\n" for stack, count in sorted(stacks.items()))


def _figure(count: int, operations: int) -> str:
    return f"{count / operations:,.1f}" if operations else f"{count:,}"


def table(counts: Counts, stacks: Stacks, top: int) -> Iterator[str]:
    total = counts.total()
    operations = total.operations
    processes: Counter[str] = Counter()
    own: Counter[tuple[str, str]] = Counter()
    inclusive: Counter[tuple[str, str]] = Counter()
    for (name, *functions), count in stacks.items():
        processes[name] += count
        own[name, functions[-1]] += count
        inclusive.update({(name, function): count for function in functions})

    def row(count: int, rest: str) -> str:
        return f"{100 * count / total.instructions:6.1f}% {_figure(count, operations):>14} {rest}"

    yield (
        f"{_figure(total.instructions, operations)} instructions, "
        f"{_figure(total.wrpkru, operations)} WRPKRUs and "
        f"{_figure(total.cr3_writes, operations)} CR3 writes"
        + (f" per operation, over {operations:,} operations" if operations else "")
    )
    yield f"{_figure(total.locked, operations)} of the instructions hold the kernel's lock"
    yield f"{'share':>7} {'own':>14} {'with callees':>14}"
    for name, count in processes.most_common():
        yield ""
        yield row(count, f"{'':14}  {name}")
        for key in [key for key, _ in own.most_common() if key[0] == name][:top]:
            yield row(own[key], f"{_figure(inclusive[key], operations):>14}    {key[1]}")


def _listing(image: Image, runs: Counter[int], operations: int) -> Iterator[str]:
    limits = [f"--start-address={min(runs)}", f"--stop-address={max(runs) + 15}"]
    source = ""
    command = ["objdump", "-dl", "--no-show-raw-insn", *limits, str(image.path)]
    for line in process.output(command).splitlines():
        if match := re.match(r"/.*/([^/]+:\d+)", line):
            source = match[1]
        elif (match := re.match(r"\s*([0-9a-f]+):\t(.*)", line)) and runs[int(match[1], 16)]:
            figure = _figure(runs[int(match[1], 16)], operations)
            yield f"{figure:>12}  {source:24} {match[1][-6:]:>6}  {match[2]}"


def annotate(counts: Counts, places: Sequence[Place], function: str) -> Iterator[str]:
    """Each instruction of the function that ran, and how often, in every program that has it."""
    runs: dict[Image, Counter[int]] = {}
    for node in counts.nodes:
        _, name, image, address = places[node.block]
        if node.runs and image and name == function:
            for instruction in counts.blocks[node.block].instructions:
                runs.setdefault(image, Counter())[address] += node.runs
                address += len(instruction) // 2
    if not runs:
        raise ToolError(f"no function named {function} ran")
    for image, by_address in runs.items():
        yield f"\n{function} in {image.name}"
        yield from _listing(image, by_address, counts.total().operations)
