"""The other back ends behave as the default does."""

import itertools

import pytest

from harness import chcore, run

OTHERS = ["nested-kvm", "bochs"]
ALL = [*OTHERS, pytest.param("nested-kvm-intel", marks=pytest.mark.soak)]
EVERY_BYTE = bytes(range(1, 128)).replace(b"\r", b"") * 40 + b"\r\n"


@pytest.mark.parametrize("accel", ALL)
def test_output_status_and_cpus(accel):
    options = ["--accel", accel, "--cpus", "2"]
    result = run("cat /bytes; exit 7", add={"/bytes": EVERY_BYTE}, options=options, timeout=900)
    assert result.status == 7
    assert result.stdout.encode() == EVERY_BYTE
    assert "2 CPUs" in result.stderr
    assert "domains are confined" in result.stderr


@pytest.mark.parametrize("accel", ALL)
def test_a_reset_is_status_125(accel):
    result = run(
        "selftest --force triple-fault",
        options=["--accel", accel, "--cpus", "1"],
        boot_options={"monitor": "off", "domains": "unconfined"},
        timeout=900,
    )
    assert result.status == 125
    assert "a triple fault or a reset" in result.stderr


@pytest.mark.parametrize("accel", ALL)
def test_a_timeout_is_status_124(accel):
    assert run("sleep 100000", options=["--accel", accel], timeout=1).status == 124


@pytest.mark.parametrize(
    ("accel", "option"),
    [
        *itertools.product(OTHERS, ["--gdb", "--firmware=uefi"]),
        ("nested-kvm", "--icount"),
        ("nested-kvm-intel", "--icount"),
    ],
)
def test_what_only_qemu_has_is_refused(accel, option):
    result = chcore("run", "--accel", accel, option, "-c", "true")
    assert result.status == 2
    assert f"does not work with --accel {accel}" in result.stderr
