"""_Thread_local, -fstack-protector and AVX2 in the guest."""

from harness import guest_cases

test_thread_state = guest_cases("thread_state")
