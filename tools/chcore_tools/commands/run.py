"""Boot ChCore, after building whatever is out of date.

With -c, or with commands on standard input, run them, power off, and exit with the status of the
last one. Their output goes to standard output, and the kernel's messages to standard error.
Otherwise the terminal becomes the guest's console: Ctrl-A x leaves it. However the run ends,
the guest syncs its --disk first.

Status 124 means that the time ran out, and 125 that the kernel or the emulator crashed. 74
means that changes to the disk may be lost.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from pathlib import Path

from ..base import arguments, paths
from ..base.errors import ToolError, UsageError, say
from ..binaries import cpio
from ..debugger import added
from ..emulator import backends, devices, guest_files, power, run_disk, session
from ..emulator.machine import GDB_PORT, HOST_ADDRESS, WEB_PORT, Forward, Machine
from ..emulator.silence import Stage
from ..ports import build, recipe
from ..profiler.counts import plugin_option
from ..setup import builder

_LEAST_MEMORY = 32 * arguments.MIB
# The kernel takes any other value for the default, so a slip would measure the wrong thing.
_BOOT_CHOICES = {
    "clock": ("hardware", "icount", "emulated"),
    "pcid": ("on", "off"),
    "vmfunc": ("auto", "on", "off"),
}


def _boot_option(text: str) -> tuple[str, str]:
    # These characters need no quoting, either in GRUB's script or on the kernel's command line.
    match = re.fullmatch(r"([\w.-]+)=([\w.,:/+=@%-]*)", text, re.ASCII)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE without spaces or quotes")
    key, value = match[1], match[2]
    if key in _BOOT_CHOICES and value not in _BOOT_CHOICES[key]:
        raise argparse.ArgumentTypeError(f"'{text}' is not {key}={'|'.join(_BOOT_CHOICES[key])}")
    return key, value


def _forward(text: str) -> Forward:
    host, colon, guest = text.partition(":")
    if ":" in guest:
        raise argparse.ArgumentTypeError(f"'{text}' is not HOST:GUEST, which are two port numbers")
    return Forward(arguments.tcp_port(host), arguments.tcp_port(guest) if colon else WEB_PORT)


def parser() -> arguments.Parser:
    options = arguments.Parser(
        "run", __doc__, "-c 'ps; bench ipc' --icount", "--add hello:/bin/hello -c 'lift hello'"
    )
    add = options.add_argument
    add("-c", dest="commands", metavar="COMMANDS", help="shell commands to run")
    add("--demo", action="store_true", help="run `demo`; then leave a shell if on a terminal")
    add("--accel", choices=["auto", *backends.BACKENDS], default="auto", help="default: auto")
    add("--firmware", choices=["bios", "uefi"], default="bios", help="default: bios")
    add("--cpus", type=arguments.cpu_count, metavar="N", help="default: 2; with --icount, 1")
    add("--memory", type=arguments.size, default="512M", metavar="SIZE", help="default: 512M")
    add("--icount", action="store_true", help="make the guest's clock count instructions")
    add("--hurry", action="store_true", help="let the guest's waits pass at once; for tests")
    add(
        "--add",
        action="append",
        default=[],
        metavar="HOSTFILE:GUESTPATH",
        help="put a file or folder in the guest, replacing any stock file (repeatable)",
    )
    add(
        "--boot-option",
        action="append",
        default=[],
        type=_boot_option,
        metavar="KEY=VALUE",
        help="add to the kernel's command line (repeatable)",
    )
    add("--kernel", type=Path, metavar="FILE", help="boot this in place of the built kernel")
    add("--disk", type=Path, metavar="IMAGE", help="mount this image at /data")
    add(
        "--port",
        action="append",
        default=[],
        type=_forward,
        metavar="HOST[:GUEST]",
        help="127.0.0.1:HOST reaches that TCP port of the guest, by default 80 (repeatable)",
    )
    add(
        "--with",
        dest="ported",
        action="append",
        default=[],
        metavar="NAME",
        help="add nginx, redis, memcached, busybox or a ./PORT, built on first use (repeatable)",
    )
    add("--timeout", type=arguments.seconds, metavar="SECONDS", help="give up with status 124")
    add("--gdb", action="store_true", help="wait for gdb before the first instruction")
    add("--gdb-port", type=arguments.tcp_port, metavar="N", help=f"implies --gdb ({GDB_PORT})")
    add("--count-into", type=Path, help=argparse.SUPPRESS)  # the plugin's file, for `compare`
    add("--key-at-timeout", action="store_true", help=argparse.SUPPRESS)  # for `compare` too
    return options


def _ports(options: argparse.Namespace) -> tuple[Forward, ...]:
    """The demo on a terminal gets a web port unasked, if QEMU runs it and time is real."""
    forwards = tuple(dict.fromkeys(options.port))
    hosts = [forward.host for forward in forwards]
    for host in hosts:
        if hosts.count(host) > 1:
            raise UsageError(f"--port: the host's port {host} cannot lead to two of the guest's")
        devices.check_port(host)
    is_showing = options.demo and os.isatty(0) and not options.icount
    if not forwards and is_showing and options.accel in ("auto", "kvm", "tcg"):
        return (Forward(devices.free_port(), WEB_PORT),)
    return forwards


def machine_for(options: argparse.Namespace) -> Machine:
    if options.hurry and (options.icount or options.accel not in ("auto", "tcg")):
        raise UsageError("--hurry works only with --accel tcg, and without --icount")
    counts = options.icount or options.hurry
    if counts and (options.cpus or 1) > 1:
        raise UsageError(f"{'--hurry' if options.hurry else '--icount'} works with one CPU only")
    if options.memory < _LEAST_MEMORY:
        raise UsageError(f"--memory must be at least {_LEAST_MEMORY // arguments.MIB}M")
    if (options.cpus or 1) > arguments.MOST_CPUS:
        say(f"warning: the kernel uses only {arguments.MOST_CPUS} of the {options.cpus} CPUs")
    gdb_port = options.gdb_port or (GDB_PORT if options.gdb else None)
    if any(forward.host == gdb_port for forward in options.port):
        raise UsageError(f"--port and gdb both want port {gdb_port}; give them one each")
    if gdb_port and options.kernel:
        raise UsageError("--gdb does not work with --kernel: gdb has the built kernel's symbols")
    if gdb_port:
        devices.check_port(gdb_port, "--gdb-port")
    return Machine(
        iso=paths.ISO,
        memory_mib=options.memory // arguments.MIB,
        cpus=options.cpus or (1 if counts else 2),
        uefi=options.firmware == "uefi",
        icount=counts,
        hurries=options.hurry,
        gdb_port=gdb_port,
        disk=devices.open_disk(options.disk) if options.disk else None,
        ports=_ports(options),
        plugin=options.count_into and plugin_option(options.count_into, stacks=False),
    )


def _commands(options: argparse.Namespace) -> bytes | None:
    """What the guest is to run before it powers off, or None for a session on the terminal."""
    if options.commands is not None:
        if options.demo:
            raise UsageError("--demo and -c exclude each other; try -c 'demo; ...'")
        return os.fsencode(options.commands)
    if os.isatty(0):
        return None
    return b"demo" if options.demo else sys.stdin.buffer.read() if sys.stdin else b""


def _talks_until(machine: Machine, has_own_procmgr: bool) -> Stage:
    """gdb may hold the machine anywhere, and only our procmgr says when the system is up."""
    if machine.gdb_port:
        return Stage.FIRMWARE
    return Stage.SERVERS if has_own_procmgr else Stage.UP


def main(argv: list[str]) -> int:
    options = parser().parse_args(argv)
    return boot(options, machine_for(options))


def boot(options: argparse.Namespace, machine: Machine) -> int:
    # The ports come first, so that the user's own files replace theirs.
    recipes = recipe.find_each(options.ported)
    options.add[:0] = [f"{build.ensure(port)}:/" for port in recipes]
    given = guest_files.collect(options.add, options.memory, has_disk=machine.disk is not None)
    files = given.files
    kernel = run_disk.read_kernel(options.kernel) if options.kernel else None
    commands = _commands(options)
    boot_options: dict[str, str] = {}
    if commands is not None:
        if commands and "/etc/commands" in files:
            raise UsageError(
                "--add: the commands to run would replace /etc/commands; give only one"
            )
        files.setdefault("/etc/commands", cpio.File(commands + b"\n"))
        boot_options.update(console="raw", log="com2")
    elif options.demo:
        urls = (devices.url(host) for host, guest in machine.ports if guest == WEB_PORT)
        invitation = "".join(f"echo; echo 'The live system: {url}'\n" for url in urls)
        files.setdefault("/etc/profile", cpio.File(f"demo\n{invitation}".encode()))
    writes_disk = machine.disk is not None and not machine.disk.read_only
    if writes_disk:
        boot_options.update(power.BOOT_OPTION)
    boot_options.update(options.boot_option)
    archive = cpio.archive(files, given.folders)

    backend = backends.choose(options.accel, machine)
    defaults = {"clock": backend.clock(machine), **dict(backend.TRAITS.boot_options)}
    run = session.Run(
        disk=run_disk.image(
            archive, {**defaults, **boot_options}, files.get("/bin/procmgr"), kernel
        ),
        log_on_com2=boot_options.get("log") == "com2",
        interactive=commands is None,
        timeout=options.timeout,
        syncs_first=writes_disk and power.BOOT_OPTION.items() <= boot_options.items(),
        key_at_timeout=options.key_at_timeout,
        talks_until=_talks_until(machine, has_own_procmgr="/bin/procmgr" in files),
        if_silent=backend.TRAITS.if_silent,
    )

    builder.build(["image"], [backend.TRAITS.packages, *(["uefi"] if machine.uefi else [])])
    if not machine.iso.exists():
        raise ToolError(f"there is no {machine.iso}; run `make`")
    for forward in machine.ports:
        say(devices.describe(forward))
    if machine.gdb_port:
        option = "" if machine.gdb_port == GDB_PORT else f" --gdb-port {machine.gdb_port}"
        address = f"{HOST_ADDRESS}:{machine.gdb_port}"
        say(f"waiting for gdb on {address}; run `chcore gdb{option}` in another terminal")
    with added.announced(machine.gdb_port, options.add):
        return session.boot(backend, machine, run)
