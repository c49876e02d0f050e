"""Signals, in every placement."""

from harness import guest_cases

test_in_every_placement = guest_cases(
    "signals", "signals && lift signals && lift --shared signals", options=["--hurry"]
)

test_stacks_in_the_programs_own_memory = guest_cases(
    "stacks", "stacks && lift stacks && lift --shared stacks", options=["--hurry"]
)
