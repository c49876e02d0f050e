"""Finds the cycles between folders, at every level of the tree.

A use is an edge in the deepest folder that holds both files, between two of its parts. Each
subfolder is a part, with all that is under it, and the folder's own files together are one more.
kernel/uapi is the ABI, which the kernel uses as everything else does, so it is a top-level part.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from .uses import Use

_Graph = dict[Path, dict[Path, Use]]


def _parts(use: Use) -> tuple[Path, Path]:
    """The two folders that a use is an edge between."""
    user, used = (
        (*folder[:-2], "uapi") if folder[-2:] == ("kernel", "uapi") else folder
        for folder in (use.user.parent.parts, use.used.parent.parts)
    )
    shared = 0
    while shared < min(len(user), len(used)) and user[shared] == used[shared]:
        shared += 1
    return Path(*user[: shared + 1]), Path(*used[: shared + 1])


def _shortest_cycle(graph: _Graph, start: Path) -> list[Path]:
    queue, seen = deque([[start]]), set()
    while queue:
        way = queue.popleft()
        for part in graph.get(way[-1], {}):
            if part == start:
                return way
            if part not in seen:
                seen.add(part)
                queue.append([*way, part])
    return []


def find(uses: Iterable[Use]) -> Iterator[list[tuple[Path, Use]]]:
    """The shortest cycle through each folder that is on one: its folders, and why each goes on."""
    levels: dict[Path, _Graph] = defaultdict(lambda: defaultdict(dict))
    for use in sorted(uses, key=lambda use: (use.how, use)):
        user, used = _parts(use)
        if user != used:
            level = max(user, used, key=lambda part: len(part.parts)).parent
            levels[level][user].setdefault(used, use)
    for _, graph in sorted(levels.items()):
        cycles = (_shortest_cycle(graph, start) for start in graph)
        for cycle in {frozenset(cycle): cycle for cycle in cycles if cycle}.values():
            yield [(part, graph[part][to]) for part, to in zip(cycle, cycle[1:] + cycle)]
