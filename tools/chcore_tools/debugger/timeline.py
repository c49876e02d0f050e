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
_PLACEMENTS = ("user", "kernel")


def _record(event: Event, phase: str, name: str, category: str, **arguments: object) -> Record:
    place = {"pid": event.home_pid, "tid": event.home_pid << 10 | event.thread}
    arguments["cpu"] = event.cpu
    return {"ph": phase, "name": name, "cat": category, "ts": event.ns / 1000, **place} | {
        "args": arguments
    }


class _Timeline:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self.names: defaultdict[int, str] = defaultdict(lambda: "?")
        self.open: defaultdict[tuple[int, int], list[tuple[int, Record]]] = defaultdict(list)

    def _instant(self, event: Event, name: str, category: str, **arguments: object) -> None:
        self.records.append(_record(event, "i", name, category, **arguments) | {"s": "t"})

    def end_calls(self, event: Event, calls: list[tuple[int, Record]], result: object) -> None:
        """Ends the calls in the event's process."""
        for pid, record in calls:
            if pid == event.pid:
                record["dur"] = round(event.ns / 1000 - record["ts"], 3)
                record["args"]["result"] = result
        calls[:] = [call for call in calls if call[0] != event.pid]

    def add(self, event: Event) -> None:
        name = self.names[event.pid]
        calls = self.open[event.home_pid, event.thread]
        if event.kind == Kind.START:
            name = self.names[event.pid] = event.text()
            self.records.append(
                {"ph": "M", "name": "process_name", "pid": event.pid, "args": {"name": name}}
            )
            self._instant(event, f"start {name}", "process", placement=_PLACEMENTS[event.detail])
        elif event.kind == Kind.END:
            for each in self.open.values():
                self.end_calls(event, each, "the server died")
            self._instant(event, f"end {name}", "process", status=event.detail)
        elif event.kind == Kind.CALL:
            record = _record(event, "X", f"{name} op {event.word(0)}", "call")
            record["args"] |= {"server": name, "client": self.names[event.word(1)]}
            record["args"]["carried_by"] = "gate" if event.detail else "kernel"
            calls.append((event.pid, record))
            self.records.append(record)
        elif event.kind == Kind.RETURN:
            self.end_calls(event, calls, event.word(0))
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
    for calls in timeline.open.values():
        for _, record in calls:
            record["dur"] = round(last / 1000 - record["ts"], 3)
            record["args"]["result"] = "still running"
    return timeline.records
