"""A mistake on the command line gets one line that names it, and nothing is started."""

import pytest

from chcore_tools.base import arguments
from chcore_tools.cli import COMMANDS
from chcore_tools.emulator import kvm
from harness import chcore

MISTAKES = [
    (["frobnicate"], "unknown command 'frobnicate'"),
    (["run", "--frobnicate"], "--frobnicate"),
    (["run", "--accel", "xen"], "'xen'"),
    (["run", "--memory", "lots"], "'lots' is not a size"),
    (["run", "--memory", "1M"], "at least"),
    (["run", "--cpus", "0"], "from 1 to"),
    (["run", "--timeout", "nan"], "positive number"),
    (["run", "--timeout", "-1"], "positive number"),
    (["run", "--icount", "--cpus", "2"], "one CPU"),
    (["run", "--icount", "--accel", "kvm"], "needs --accel tcg"),
    (["run", "--boot-option", "novalue"], "KEY=VALUE"),
    (["run", "--boot-option", 'a="; halt'], "KEY=VALUE"),
    (["run", "--add", "nocolon"], "HOSTFILE:GUESTPATH"),
    (["run", "--add", f"{__file__}:relative"], "absolute"),
    (["run", "--add", "absent:/x"], "cannot read absent"),
    (["run", "--add", "/dev/zero:/x", "--memory", "32M"], "does not fit"),
    (["run", "--add", f"{__file__}:/etc"], "both a file and a directory"),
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
def test_mistake(words, message):
    result = chcore(*words)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, tmp_path):
    assert (
        f"examples:\n  chcore {command}" in chcore(command, "--help", cwd=tmp_path).check().stdout
    )


def test_sizes():
    sizes = [arguments.size(text) for text in ("512", "512M", "524288k", "1GiB")]
    assert sizes == [1 << 29, 1 << 29, 1 << 29, 1 << 30]


def test_kvm_must_offer_keys_and_nesting():
    pku, vmx, svm = {7: 1 << 3}, {1: 1 << 5}, {0x80000001: 1 << 2}
    assert "protection keys" in kvm.missing_feature({**vmx, **svm})
    assert "nested=1" in kvm.missing_feature(pku)
    assert kvm.missing_feature({**pku, **vmx}) is None
    assert kvm.missing_feature({**pku, **svm}) is None
