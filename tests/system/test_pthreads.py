"""Semaphores, locks, cancellation and attributes, in both placements."""

import subprocess

from harness import BUILD, guest_cases

test_in_both_placements = guest_cases("pthreads", "pthreads && lift pthreads")


def test_only_a_program_that_cancels_has_cancellation_points():
    def has_points(program):
        listing = subprocess.run(
            ["nm", BUILD / "symbols" / program], capture_output=True, check=True
        )
        return b"guard_read" in listing.stdout

    assert has_points("pthreads")
    assert not has_points("files")
