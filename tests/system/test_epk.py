"""Memory domains within a process: by system calls on QEMU, and by VMFUNC on Bochs."""

import pytest

from harness import guest_cases

test_without_vmfunc = guest_cases("epk", options=["--cpus", "2"])
test_with_vmfunc = pytest.mark.soak(guest_cases("epk", options=["--accel", "bochs"], timeout=600))
