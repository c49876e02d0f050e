"""Signals, in every placement."""

from harness import guest_cases

test_in_every_placement = guest_cases(
    "signals", "signals && lift signals && lift --shared signals", options=["--hurry"]
)
