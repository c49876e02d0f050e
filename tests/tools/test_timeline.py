"""However a chain of calls ends, its slices nest: Perfetto drops one that does not."""

import pytest

from chcore_tools.debugger import timeline
from chcore_tools.debugger.recording import Event, Kind

OUTER, INNER = 5, 6
DIED, LOST, RUNNING = "the server died", "did not return", "still running"
# What happens after OUTER is called at time 0 and INNER at 1; then each one's end and result.
CASES = {
    "both return": ([(Kind.RETURN, INNER), (Kind.RETURN, OUTER)], [(3, 7), (2, 7)]),
    "the inner dies": ([(Kind.END, INNER), (Kind.RETURN, OUTER)], [(3, 7), (2, DIED)]),
    "the outer dies": ([(Kind.END, OUTER), (Kind.RETURN, INNER)], [(3, DIED), (3, 7)]),
    "the inner is skipped": ([(Kind.RETURN, OUTER), (Kind.RETURN, INNER)], [(2, 7), (2, LOST)]),
    "called afresh": ([(Kind.CALL, OUTER)], [(2, LOST), (2, LOST), (2, RUNNING)]),
    "the machine stops": ([(Kind.FAULT, INNER)], [(2, RUNNING), (2, RUNNING)]),
}


@pytest.mark.parametrize("case", CASES)
def test_slices(case):
    steps, expected = CASES[case]
    events = [
        Event(
            ns=1000 * time, pid=pid, home_pid=1, thread=0, cpu=0, kind=kind, detail=0, payload=b"\7"
        )
        for time, (kind, pid) in enumerate([(Kind.CALL, OUTER), (Kind.CALL, INNER), *steps])
    ]
    slices = [record for record in timeline.build(events) if record["ph"] == "X"]
    assert [(s["ts"] + s["dur"], s["args"]["result"]) for s in slices] == expected
