"""A mistake on the command line gets one line that names it, and nothing is started."""

import os
import re
from pathlib import Path

import pytest

from chcore_tools.base import arguments
from chcore_tools.cli import COMMANDS
from chcore_tools.emulator import kvm
from harness import ROOT, chcore

QEMU = "qemu-system-x86_64"
MISTAKES = [
    (["frobnicate"], "unknown command 'frobnicate'"),
    (["run", "--frobnicate"], "--frobnicate"),
    (["run", "--accel", "xen"], "'xen'"),
    (["run", "--memory", "lots"], "'lots' is not a size"),
    (["run", "--memory", "1M"], "at least"),
    (["run", "--cpus", "0"], "from 1 to"),
    (["run", "--gdb", "--port", "1234"], "one each"),
    (["run", "--port", "1234:0"], "'0' is not a number"),
    (["run", "--port", "0.0.0.0:1234:80"], "not HOST:GUEST"),
    (["run", "--port", "1234:80", "--port", "1234:81"], "two of the guest's"),
    (["run", "--with", "apache"], "the ports are busybox, memcached, nginx, redis"),
    (["port", "./absent"], "has no port.ini"),
    (["run", "--timeout", "nan"], "positive number"),
    (["run", "--timeout", "-1"], "positive number"),
    (["run", "--icount", "--cpus", "2"], "one CPU"),
    (["run", "--icount", "--accel", "kvm"], "needs --accel tcg"),
    (["run", "--boot-option", "novalue"], "KEY=VALUE"),
    (["run", "--boot-option", 'a="; halt'], "KEY=VALUE"),
    (["run", "--boot-option", "vmfunc=yes"], "vmfunc=auto|on|off"),
    (["run", "--boot-option", "pcid=0"], "pcid=on|off"),
    (["run", "--add", "nocolon"], "HOSTFILE:GUESTPATH"),
    (["run", "--add", f"{__file__}:relative"], "absolute"),
    (["run", "--add", "absent:/x"], "cannot read absent"),
    (["run", "--add", "/dev/zero:/x", "--memory", "32M"], "does not fit"),
    (["run", "--add", f"{__file__}:/etc"], "both a file and a directory"),
    (["run", "--kernel", "absent"], "--kernel: absent is not a file"),
    (["run", "--kernel", __file__], "--kernel: strip failed"),
    (["run", "--kernel", "/bin/true"], "no multiboot2 header"),
    (["run", "--kernel", "/bin/true", "--gdb"], "does not work with --kernel"),
    (["run", "--demo", "-c", "ps"], "exclude"),
    (["bench", "ipc"], "'ipc'"),
    (["cc"], "no input files"),
    (["cc", "x.c", "-o"], "needs a value"),
    (["trace", "-c", "ps", "-o", "."], "'.' is not a regular file"),
    (["profile", "-c", "ps", "--folded", "absent/x"], "'absent/x' does not exist"),
    (["package", "-o", "absent/y"], "'absent/y' does not exist"),
    (["install", ""], "PREFIX is empty"),
    (["lint", "absent.c"], "not a file"),
]


@pytest.mark.parametrize(("words", "message"), MISTAKES, ids=[m[1] for m in MISTAKES])
def test_mistake(words, message, tmp_path):
    result = chcore(*words, env={"CHCORE_DEPS": tmp_path})
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not any(tmp_path.iterdir()), "set-up began"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, tmp_path):
    assert (
        f"examples:\n  chcore {command}" in chcore(command, "--help", cwd=tmp_path).check().stdout
    )


def test_help_can_come_first():
    assert chcore("help", "run").check().stdout == chcore("run", "--help").stdout


# The others hand their options to gcc, gdb and pytest.
@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"cc", "gdb", "test"}))
def test_a_wrong_option_points_at_the_help(command):
    result = chcore(command, "--frobnicate")
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert f"`chcore {command} --help`" in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        *("scan absent", "rewrite absent -o x", "survey absent", "eval --from absent"),
        *("mkfs absent/x", "fsck absent", "extract absent x", "run --add absent:/x"),
    ],
)
def test_a_missing_file_is_named_with_a_remedy(line, tmp_path):
    result = chcore(*line.split(), cwd=tmp_path)
    assert result.status in (1, 2)
    assert re.fullmatch(r"chcore: .*absent.*; check the path\n", result.stderr)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "program", "package"),
    [
        ("cc --version", "gcc", "gcc"),
        ("gdb", "gdb", "gdb"),
        ("run --accel tcg -c true", QEMU, "qemu-system-x86"),
        ("run --accel nested-kvm -c true", QEMU, "qemu-system-x86"),
        ("bench instructions", QEMU, "qemu-system-x86"),
        ("soak", QEMU, "qemu-system-x86"),
        ("lint tools/need-python", "shellcheck", "shellcheck"),
    ],
)
def test_a_missing_tool_is_named_with_its_package(line, program, package, tmp_path):
    """The PATH lacks dpkg too, so nothing is installed."""
    for name in ("env", "git", "timeout"):
        (tmp_path / name).symlink_to(Path("/usr/bin", name))
    result = chcore(*line.split(), env={"PATH": tmp_path}, cwd=ROOT)
    assert result.status == 1
    assert result.stderr.endswith(f"{program} is not on the PATH; install the package {package}\n")


def test_an_added_folder_may_not_hold_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    result = chcore("run", "--add", f"{tmp_path}:/x", timeout=30)
    assert (result.status, "pipe is not a regular file" in result.stderr) == (2, True)


def test_sizes():
    sizes = [arguments.size(text) for text in ("512", "512M", "524288k", "1GiB")]
    assert sizes == [1 << 29, 1 << 29, 1 << 29, 1 << 30]


def test_kvm_must_offer_keys_and_nesting():
    pku, vmx, svm = {7: 1 << 3}, {1: 1 << 5}, {0x80000001: 1 << 2}
    assert "protection keys" in kvm.missing_feature({**vmx, **svm})
    assert "nested=1" in kvm.missing_feature(pku)
    assert kvm.missing_feature({**pku, **vmx}) is None
    assert kvm.missing_feature({**pku, **svm}) is None
