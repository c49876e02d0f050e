"""The monitor: what exits and what does not, the watchdog, and the fallback to ring 3."""

import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, add_qemu_flags, run, run_each

MACHINES = {
    "tcg": ("svm", ["--accel", "tcg"]),
    "tcg-2-cpus": ("svm", ["--accel", "tcg", "--cpus", "2"]),
    "nested-kvm": ("svm", ["--accel", "nested-kvm"]),
    "bochs": ("vmx", ["--accel", "bochs"]),
}
REFUSED = {
    "rdmsr": "RDMSR",
    "wrmsr": "WRMSR",
    "port_io": "port I/O",
    "control_register": "a control register access",
    "debug_register": "a debug register access",
    "descriptor_table": "a descriptor table load",
    "cache": "INVD or WBINVD",
}
HOGS = ["hog spin", "hog hlt", "hog cpuid", "hog-in-server"]
QUIET = ["user bench ipc", "user httpload -n 100", "kernel monitor_probe enter-often"]


# KVM repeats these on the same back end, and `selftest` covers that machine.
REPEATED = pytest.param("nested-kvm", marks=pytest.mark.soak)


@pytest.fixture(scope="module", params=["tcg", "tcg-2-cpus", "bochs", REPEATED])
def machine(request):
    """One boot of each machine: command -> result, and the back end to expect."""
    backend, options = MACHINES[request.param]
    commands = {name: f"monitor_probe {name}" for name in QUIET}
    for deed in [*HOGS, *REFUSED, "cpuid"]:
        commands[deed] = f"monitor_probe kernel monitor_probe {deed}"
    commands["ring 3 cpuid"] = "monitor_probe user monitor_probe cpuid"
    commands |= {"json": "monitor --json", "table": "monitor", "usage": "monitor --jsno"}
    results = run_each(commands, programs=["monitor_probe"], options=options, timeout=240)
    return {"backend": backend, **results}


def report(machine, name):
    return machine[name].check().json()[0]


def test_the_command_shows_the_back_end_and_the_exits(machine):
    info = report(machine, "json")
    assert info["backend"] == machine["backend"]
    assert info["refused"] == len(REFUSED)
    assert info["exits"]["wrmsr"] == 1
    assert re.search(rf"back end +{machine['backend']}\n", machine["table"].stdout)
    assert re.search(r"\nwrmsr +1\n", machine["table"].stdout)
    assert machine["usage"].status == 2


def test_the_banner_says_whether_domains_are_confined(machine):
    info, log = report(machine, "json"), machine["json"].stderr
    assert info["confined"] and info["keys_enforced"]
    assert "domains are confined" in log and "UNCONFINED" not in log


@pytest.mark.parametrize("command", QUIET)
def test_calls_and_system_calls_cause_no_exit_but_the_watchdogs(machine, command):
    counted = report(machine, command)
    assert counted["status"] == 0
    assert set(counted["exits"]) <= {"watchdog"}
    assert counted["preemptions"] == 0


@pytest.mark.parametrize("deed", REFUSED)
def test_a_privileged_instruction_is_counted_and_ends_its_domain(machine, deed):
    counted = report(machine, deed)
    assert (counted["status"], counted["crash"]) == (132, f"the monitor refused {REFUSED[deed]}")
    assert counted["exits"][deed] >= 1


@pytest.mark.parametrize("deed", ["cpuid", "ring 3 cpuid"])
def test_cpuid_is_answered_in_either_ring(machine, deed):
    assert report(machine, deed)["status"] == 0


@pytest.mark.parametrize("deed", HOGS)
def test_the_watchdog_preempts_and_reports_but_does_not_kill(machine, deed):
    counted = report(machine, deed)
    assert counted["status"] == 0
    assert counted["preemptions"] >= 3
    assert "the watchdog preempted monitor_probe" in machine[deed].stderr


@pytest.mark.parametrize("until", ["watchdog", "yield"])
def test_a_tick_held_back_does_not_end_the_next_threads_turn(until):
    command = f"lift monitor_probe hold-ticks-back {until}"
    result = run(command, programs=["monitor_probe"], options=["--icount"]).check()
    assert result.lines == ["20"]


def test_without_the_monitor_the_same_instructions_get_through():
    deeds = " && ".join(f"lift monitor_probe {deed}" for deed in REFUSED)
    options = {"monitor": "off", "domains": "unconfined"}
    result = run(deeds, programs=["monitor_probe"], boot_options=options).check()
    assert re.search("UNCONFINED.*monitor=off", result.stderr)


FALLBACK = "monitor --json; httpload -n 20 --json; ps --json; lift true 2>&1"


def check_fallback(result, reason):
    info, load, *processes = result.json()
    assert not info["confined"]
    assert reason in info["problem"]
    has_keys = "no protection keys" not in reason
    instead = ", with `shared` for `kernel`" if has_keys else ""
    assert f"everything runs in ring 3{instead}, because {info['problem']}" in result.stderr
    assert load["failed"] == 0
    placements = {process["name"]: process["placement"] for process in processes}
    assert placements["tcpip"] == ("shared" if has_keys else "user")
    assert "kernel" not in placements.values()
    assert result.status != 0
    assert reason in result.lines[-1]


def test_monitor_off_refuses_domains():
    check_fallback(run(FALLBACK, boot_options={"monitor": "off"}), "monitor=off")


def test_keys_that_are_not_enforced_refuse_domains(bochs_ignores_keys):
    result = run(FALLBACK, options=["--accel", "bochs"])
    assert not result.json()[0]["keys_enforced"]
    check_fallback(result, "does not enforce protection keys in ring 0")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-cpu max,-svm", "neither SVM nor VMX"),
        ("-cpu max,-npt", "no nested paging"),
        ("-cpu max,-pku", "no protection keys"),
        ("-machine pit=off", "watchdog does not fire"),
    ],
)
def test_a_machine_that_lacks_something_runs_everything_in_ring_3(
    monkeypatch, tmp_path, flags, reason
):
    add_qemu_flags(monkeypatch, tmp_path, flags)
    check_fallback(run(FALLBACK, options=["--accel", "tcg", "--cpus", 2]), reason)


@pytest.mark.parametrize("cpus", [1, 2])
def test_a_launch_that_the_cpu_rejects_falls_back_with_its_reason(cpus):
    """The debugger spoils the last CPU's VMCB: VMRUN does not take an ASID of 0."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = [f"target remote 127.0.0.1:{port}", "hbreak *svm_run"]
    script += [f"condition 1 $_thread == {cpus}", "continue"]
    script += ["set ((struct vmcb *)((struct vcpu *)$rdi)->control)->asid = 0", "delete", "detach"]
    gdb = ["gdb", "-nx", "-batch", "-ex", "set tcp connect-timeout 60"]
    gdb += [word for line in script for word in ("-ex", line)]
    options = ["--accel", "tcg", "--cpus", cpus, "--gdb-port", port]
    with ThreadPoolExecutor() as pool:
        booted = pool.submit(run, FALLBACK, options=options, timeout=60)
        subprocess.run([*gdb, BUILD / "kernel" / "kernel.elf"], timeout=90, check=True)
    check_fallback(booted.result(), "VMRUN failed with exit code 0xffffffff")
