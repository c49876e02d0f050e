"""One boot, from starting the emulator to the exit status."""

from __future__ import annotations

import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from ..base import process
from ..base.errors import STATUS_CRASH, STATUS_FILES_LOST, STATUS_TIMEOUT, ToolError, say
from . import backlog, power, run_disk, serial, silence, terminal
from .machine import Backend, Machine, Wiring

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_LAST_BYTES_SECONDS = 0.2
SECONDS_AFTER_TIMEOUT = 10
_UNSYNCED = "the guest did not sync its disk, so its latest changes may be lost"


@dataclass(frozen=True)
class Run:
    disk: bytes  # from run_disk.image()
    log_on_com2: bool
    interactive: bool
    timeout: float | None
    syncs_first: bool  # the guest has power.BOOT_OPTION, and is asked to power off before the end
    key_at_timeout: bool  # the commands wait for a key, and then say their last and power off
    talks_until: silence.Stage  # before this stage, silence gets a warning
    if_silent: str  # what that warning advises


def _stage(log: serial.Port) -> silence.Stage:
    if log.booted:
        return max(silence.Stage.KERNEL, silence.stage_in(log.tail))
    return silence.Stage.GRUB if run_disk.LOADING in log.tail else silence.Stage.FIRMWARE


def _warn(message: str, run: Run) -> None:
    leave = "Ctrl-A x" if run.interactive else "Ctrl-C"
    back = "\r" if run.interactive else ""  # the terminal is raw
    say(f"{message} Still waiting; {leave} leaves.{back}")


def _relay(console: serial.Port, log: serial.Port, run: Run, is_over: Callable[[], bool]) -> bool:
    """Carry bytes until the machine ends (True) or the user leaves (False)."""
    start, interactive, limit = time.monotonic(), run.interactive, run.timeout
    ports, keyboard, typed = [console, log], terminal.Keyboard(), b""
    watch = silence.Watch(start, run.if_silent, run.talks_until)
    while ports:
        left = 3600.0 if limit is None else start + limit - time.monotonic()
        if left <= 0:
            raise ToolError(f"timed out after {limit:g} s", STATUS_TIMEOUT)
        # Keys typed early are held back, or the firmware would take them for its own.
        writers = [console] if typed and console.booted and console.tail else []
        readers = [port.fileno() for port in ports] + ([_STDIN] if interactive else [])
        patience = _LAST_BYTES_SECONDS if is_over() else 3600.0
        patience = min(patience, watch.seconds_left(time.monotonic()))
        readable, writable, _ = select.select(readers, writers, [], min(left, patience))
        if is_over() and not readable:
            break
        has_spoken = any(port.fileno() in readable for port in ports)
        ports = [port for port in ports if port.fileno() not in readable or port.copy()]
        if has_spoken and not watch.is_over:
            watch.hear(time.monotonic(), _stage(log if run.log_on_com2 else console))
        elif warning := watch.warning(time.monotonic()):
            _warn(warning, run)
        if writable:
            typed = console.send(typed)
        if interactive and _STDIN in readable:
            keys = os.read(_STDIN, 4096)
            typed += keyboard.filter(keys)
            if keyboard.quit or not keys:
                return False
    return True


def _sync(console: serial.Port, log: serial.Port, run: Run, seconds: float) -> bool:
    """For a run that ends early. Gives whether the disk has all that was written to it."""
    if not run.syncs_first or not console.booted:
        return True
    if run.interactive:
        with suppress(OSError):
            print("\r\nchcore: syncing the disk; Ctrl-A x leaves without that\r", file=sys.stderr)
    power.ask_off(console, log, seconds, _STDIN if run.interactive else None)
    status = serial.power_off_status((log if run.log_on_com2 else console).tail)
    return status not in (None, STATUS_FILES_LOST)


def _attend(console: serial.Port, log: serial.Port, run: Run, is_over: Callable[[], bool]) -> bool:
    """Like `_relay`, but syncs the disk if anything other than the guest ends the run."""
    try:
        ended = _relay(console, log, run, is_over)
    except BaseException as cause:  # the timeout, a signal, or output that has no reader
        is_late = isinstance(cause, ToolError)
        if is_late and run.key_at_timeout and console.booted:
            power.ask_off(log, console, SECONDS_AFTER_TIMEOUT, None)
        if not _sync(
            console, log, run, SECONDS_AFTER_TIMEOUT if is_late else power.PATIENCE_SECONDS
        ):
            with suppress(OSError):
                say(_UNSYNCED)
        raise
    if not ended and not _sync(console, log, run, power.PATIENCE_SECONDS):
        raise ToolError(_UNSYNCED, STATUS_FILES_LOST)
    return ended


def _status(log: serial.Port, emulator_status: int, complaints: str) -> int:
    status = serial.power_off_status(log.tail) if log.booted else None
    if status is not None:
        return status
    if log.booted and serial.panicked(log.tail):
        reason = "the kernel panicked"
    elif emulator_status < 0:
        reason = f"the emulator was killed: {signal.strsignal(-emulator_status)}"
    elif complaints.strip():
        reason = f"the emulator stopped: {process.cause(complaints)}"
    elif not log.booted:
        reason = "GRUB could not load the system; is --memory large enough for its files?"
    else:
        reason = "the machine stopped without powering off (a triple fault or a reset)"
    raise ToolError(reason, STATUS_CRASH)


def boot(backend: Backend, machine: Machine, run: Run) -> int:
    """Run the machine to its end. Returns the status with which the guest powered off."""
    traits = backend.TRAITS
    with ExitStack() as stack:
        disk = stack.enter_context(tempfile.TemporaryFile())
        complaints = stack.enter_context(tempfile.TemporaryFile("a+b"))
        scratch = stack.enter_context(tempfile.TemporaryFile())
        disk.write(run.disk)
        disk.flush()
        console = stack.enter_context(closing(serial.Port(_STDOUT, traits.serial_on_terminals)))
        log = stack.enter_context(closing(serial.Port(_STDERR, traits.serial_on_terminals)))
        kernel_log = log if run.log_on_com2 else console
        inherited = [file.fileno() for file in (console.guest_end, log.guest_end, disk, scratch)]

        def is_over() -> bool:
            return not traits.ends_by_itself and serial.has_last_words(kernel_log.tail)

        image = [machine.disk.descriptor] if machine.disk else []
        emulator = subprocess.Popen(
            backend.command(machine, Wiring(*inherited)),
            stdin=subprocess.DEVNULL,
            stdout=complaints,
            stderr=complaints,
            pass_fds=inherited + image,
            preexec_fn=process.dying_with_parent(),
            start_new_session=run.syncs_first,  # or Ctrl-C would end it at once
        )
        stack.callback(emulator.wait)
        stack.callback(emulator.kill)
        for forward in machine.ports:
            backlog.widen(emulator.pid, forward.host)
        console.guest_end.close()
        log.guest_end.close()

        with ExitStack() as keys:
            if run.interactive:
                say("to leave, type `poweroff`, or press Ctrl-A and then x")
                keys.enter_context(terminal.raw(_STDIN))
            ended = _attend(console, log, run, is_over)
        if not ended:
            print()
            return 0
        if is_over():
            emulator.kill()
        emulator.wait()
        complaints.seek(0)
        said = complaints.read().decode(errors="replace").splitlines()
        errors = "\n".join(line for line in said if not re.search(traits.noise, line))
        return _status(kernel_log, emulator.returncode, errors)
