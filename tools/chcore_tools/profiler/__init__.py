"""Turns what tools/profiler counted inside QEMU into functions, processes and stacks."""
