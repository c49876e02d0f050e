"""Notices a boot that has gone quiet, and says how far it got and what to try.

A system that is up may be quiet for as long as it likes: from outside, a hang looks no different
from a prompt or a long command.
"""

from __future__ import annotations

import math
import re
from enum import IntEnum

SECONDS = 20.0


class Stage(IntEnum):
    FIRMWARE = 0
    GRUB = 1
    KERNEL = 2
    MONITOR = 3
    SERVERS = 4
    UP = 5


# What the log says as each stage begins, the last first. GRUB marks the earlier ones.
_SIGNS = {
    Stage.UP: re.compile(rb"\[procmgr\] the system is up|chcore: (power off, status|panic:)"),
    Stage.SERVERS: re.compile(rb"chcore: (monitor on|everything runs|domains are|NO ISOL|\[)"),
    Stage.MONITOR: re.compile(rb"chcore: ChCore "),
}

# How far the boot has come, and a boot option that leaves out the likeliest cause.
_WORDS = {
    Stage.FIRMWARE: ("it is still in the firmware or at the start of GRUB", ""),
    Stage.GRUB: ("GRUB is still loading the kernel and its files", ""),
    Stage.KERNEL: ("the kernel is still setting up memory, clocks and CPUs", "smp=off"),
    Stage.MONITOR: ("the kernel is still starting and checking the monitor", "monitor=off"),
    Stage.SERVERS: ("the kernel is up, and the servers are still starting", "monitor=off"),
}


def stage_in(log: bytes) -> Stage:
    """The last stage that the kernel's log shows, or the first of all."""
    return next((stage for stage, sign in _SIGNS.items() if sign.search(log)), Stage.FIRMWARE)


class Watch:
    """Speaks at most once in each stage before `end`. Times are seconds on the caller's clock."""

    def __init__(self, now: float, advice: str, end: Stage = Stage.UP) -> None:
        self.stage = Stage.FIRMWARE
        self._advice, self._end = advice, end
        self._last_heard = now
        self._has_spoken = False

    @property
    def is_over(self) -> bool:
        return self.stage >= self._end

    def hear(self, now: float, stage: Stage) -> None:
        self._last_heard = now
        if stage > self.stage:
            self.stage, self._has_spoken = stage, False

    def seconds_left(self, now: float) -> float:
        if self.is_over or self._has_spoken:
            return math.inf
        return max(0.0, self._last_heard + SECONDS - now)

    def warning(self, now: float) -> str | None:
        if self.seconds_left(now) > 0:
            return None
        self._has_spoken = True
        reached, option = _WORDS[self.stage]
        remedy = f" The boot option {option} may get it further." if option else ""
        return f"the machine has said nothing for {SECONDS:g} s: {reached}.{remedy} {self._advice}"
