"""Turns the kernel's events into the Trace Event format, which Perfetto opens.

A track is a thread, shown under the process it was born in. Since a call runs on its caller's
thread, a chain of calls is a stack of slices on one track.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .recording import Event, Kind

Record = dict[str, Any]
_PLACEMENTS = ("user", "kernel", "shared")
_CARRIERS = ("kernel", "gate", "vmfunc")
_NO_RETURN = "did not return"


def _record(event: Event, phase: str, name: str, category: str, **arguments: object) -> Record:
    place = {"pid": event.home_pid, "tid": event.home_pid << 10 | event.thread}
    arguments["cpu"] = event.cpu
    what = {"ph": phase, "name": name, "cat": category, "ts": event.ns / 1000}
    return {**what, **place, "args": arguments}


class _Chain:
    """The calls that one thread is in. Perfetto drops a slice that outlasts the one around it."""

    def __init__(self) -> None:
        self._calls: list[tuple[int, Record]] = []  # with the server's pid, the outermost first

    def _pop(self, ns: int, result: object) -> None:
        _, record = self._calls.pop()
        record["dur"] = round(ns / 1000 - record["ts"], 3)
        record["args"].setdefault("result", result)

    def _pop_dead(self, ns: int) -> None:
        while self._calls and "result" in self._calls[-1][1]["args"]:
            self._pop(ns, None)

    def enter(self, event: Event, record: Record) -> None:
        self.leave(event, _NO_RETURN)  # a chain cannot hold a server twice
        self._calls.append((event.pid, record))

    def leave(self, event: Event, result: object) -> None:
        while any(pid == event.pid for pid, _ in self._calls):
            self._pop(event.ns, result if self._calls[-1][0] == event.pid else _NO_RETURN)
        self._pop_dead(event.ns)

    def server_died(self, event: Event) -> None:
        """The call lasts until the thread has come back from any servers further on."""
        for pid, record in self._calls:
            if pid == event.pid:
                record["args"]["result"] = "the server died"
        self._pop_dead(event.ns)

    def finish(self, ns: int) -> None:
        while self._calls:
            self._pop(ns, "still running")


class _Timeline:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self.names: defaultdict[int, str] = defaultdict(lambda: "?")
        self.chains: defaultdict[tuple[int, int], _Chain] = defaultdict(_Chain)

    def _instant(self, event: Event, name: str, category: str, **arguments: object) -> None:
        self.records.append(_record(event, "i", name, category, **arguments) | {"s": "t"})

    def add(self, event: Event) -> None:
        name = self.names[event.pid]
        chain = self.chains[event.home_pid, event.thread]
        if event.kind == Kind.START:
            name = self.names[event.pid] = event.text()
            self.records.append(
                {"ph": "M", "name": "process_name", "pid": event.pid, "args": {"name": name}}
            )
            self._instant(event, f"start {name}", "process", placement=_PLACEMENTS[event.detail])
        elif event.kind == Kind.END:
            for each in self.chains.values():
                each.server_died(event)
            self._instant(event, f"end {name}", "process", status=event.detail)
        elif event.kind == Kind.CALL:
            record = _record(event, "X", f"{name} op {event.word(0)}", "call")
            record["args"] |= {"server": name, "client": self.names[event.word(1)]}
            record["args"]["carried_by"] = _CARRIERS[event.detail]
            chain.enter(event, record)
            self.records.append(record)
        elif event.kind == Kind.RETURN:
            chain.leave(event, event.word(0))
        elif event.kind == Kind.MIGRATE:
            title = f"migrate {name} to {_PLACEMENTS[event.detail]}"
            self._instant(event, title, "migration", ticks=event.word(0), key=event.word(1))
        else:
            title = f"{name} crashed" if event.detail else f"page fault in {name}"
            address, rip = (hex(event.word(i) % 2**64) for i in range(2))
            self._instant(event, title, "fault", address=address, instruction=rip)


def build(events: Iterable[Event]) -> list[Record]:
    timeline, last = _Timeline(), 0
    for event in events:
        timeline.add(event)
        last = event.ns
    for chain in timeline.chains.values():
        chain.finish(last)
    return timeline.records
