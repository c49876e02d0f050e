"""`selftest` on every back end, and the controls: without its defence, a case gets through."""

import functools
import re

import pexpect
import pytest

from harness import ROOT, Console, run
from harness.selftest import NAMES, verdicts

IN_RING_3 = [name for name in NAMES if name.startswith(("shared-", "bridge-", "epk-"))]
NO_MONITOR = {"monitor": "off", "domains": "unconfined"}
MACHINES = {
    "tcg": ["--accel", "tcg", "--cpus", "1"],
    "tcg-2-cpus": ["--accel", "tcg", "--cpus", "2"],
    "nested-kvm": ["--accel", "nested-kvm", "--cpus", "1"],
    "bochs": ["--accel", "bochs", "--cpus", "1"],
    "bochs-2-cpus": ["--accel", "bochs", "--cpus", "2"],
    "nested-kvm-intel": ["--accel", "nested-kvm-intel", "--cpus", "1"],
}
UNDER_KVM = ["nested-kvm", "nested-kvm-intel"]
SLOW = ["bochs-2-cpus", "nested-kvm-intel"]


def each(machines):
    cases = [pytest.param(name, marks=[pytest.mark.soak] * (name in SLOW)) for name in machines]
    return pytest.mark.parametrize("machine", cases)


@functools.cache
def needs():
    listing = run("selftest --list").check()
    return {name: set(rest) for name, *rest in map(str.split, listing.lines)}


def needing(defence, wrecks=False):
    return [
        name for name, need in needs().items() if defence in need and wrecks == ("wrecks" in need)
    ]


@functools.cache
def selftest(machine):
    """A boot under KVM is slow, so the demo shares that one."""
    demo = "demo && " if machine in UNDER_KVM else ""
    return run(f"{demo}selftest", options=MACHINES[machine], timeout=1800)


@each(UNDER_KVM)
def test_the_demo_passes_under_kvm(machine):
    assert "Every step passed" in selftest(machine).stdout
    assert "killed: the monitor refused WRMSR" in selftest(machine).stdout


def test_the_list_is_the_table():
    assert list(needs()) == NAMES


@pytest.mark.parametrize("case", NAMES)
@each(MACHINES)
def test_case(machine, case):
    result = selftest(machine)
    assert case in verdicts(result), f"status {result.status}: {result.stderr[-600:]}"
    verdict, account = verdicts(result)[case]
    assert verdict == "ok", account


@each(MACHINES)
def test_the_status_and_the_summary(machine):
    result = selftest(machine)
    assert result.status == 0
    assert int(re.search(r"(\d+) HTTP requests", result.lines[-1])[1]) >= len(verdicts(result)) / 2
    backend = "VMX" if machine.startswith("bochs") or machine.endswith("intel") else "SVM"
    assert f"monitor on {backend}: domains are confined" in result.stderr
    crashed = re.findall(r"(\S+) \(pid \d+, placed [^)]*\) crashed", result.stderr)
    demos = 3 if machine in UNDER_KVM else 0
    assert [name for name in crashed if name != "culprit"] == ["rogue"] * demos


def forced(names, machine="tcg", **boot_options):
    command = f"selftest --force {' '.join(names)}"
    result = run(command, options=MACHINES[machine], boot_options=boot_options, timeout=300)
    assert result.status == 1 and "UNCONFINED" in result.stderr, str(result)
    return {name for name, (verdict, _) in verdicts(result).items() if verdict == "BREACH"}, result


def test_without_the_monitor_its_cases_get_through():
    names = needing("monitor")
    through, _ = forced(names, **NO_MONITOR)
    assert set(names) - through <= {"rdpmc"}  # which QEMU does not implement
    assert forced(["rdpmc", "invd"], "bochs", **NO_MONITOR)[0] == {"rdpmc", "invd"}


def test_without_the_monitor_a_domain_can_reset_the_machine():
    result = run("selftest --force triple-fault", boot_options=NO_MONITOR)
    assert result.status == 125
    assert "a triple fault or a reset" in result.stderr


@pytest.mark.parametrize("case", ["halt-after-cli", "loop-on-iretq-after-cli"])
def test_without_the_monitor_a_domain_can_hang_the_machine(case):
    with Console(options=MACHINES["tcg"], boot_options=NO_MONITOR) as console:
        console.terminal.send(f"selftest --force swapgs {case}\r")
        console.terminal.expect("ok swapgs: ")
        assert console.terminal.expect([pexpect.TIMEOUT, f"{case}: "], timeout=6) == 0


def test_without_the_scanner_its_cases_get_through():
    names = needing("scanner")
    through, result = forced(names, scanner="off")
    assert through == set(names)
    assert "the scanner is off" in result.stderr
    for name in ("wrpkru", "write-cr3", "write-cr3-across-pages", "invlpg"):
        assert "ran the instruction" in verdicts(result)[name][1]
    for name in ("shared-wrpkru", "shared-wrgsbase"):
        assert "ran the instruction" in verdicts(result)[name][1]


def test_without_the_scanner_a_programs_own_vmfunc_takes_it_out_of_its_space():
    assert forced(["bridge-own-vmfunc"], "bochs", scanner="off")[0] == {"bridge-own-vmfunc"}


def test_a_shared_space_needs_no_monitor():
    result = run("selftest", options=MACHINES["tcg"], boot_options={"monitor": "off"}, timeout=300)
    assert {name: verdict for name, (verdict, _) in verdicts(result).items()} == dict.fromkeys(
        IN_RING_3, "ok"
    )
    assert "nothing was tried in a domain" in result.stdout
    assert result.status == 3


def test_the_bridges_of_intel_are_really_tried():
    accounts = [verdicts(selftest("bochs"))[name][1] for name in NAMES if "bridge-" in name]
    assert accounts and not [account for account in accounts if "has no bridges" in account]


def test_without_keys_the_canaries_notice(bochs_ignores_keys):
    names = ["read-kernel", "write-kernel", "read-domain", "write-domain", "read-token"]
    through, result = forced(names, "bochs", domains="unconfined")
    assert through == set(names)
    assert result.stdout.count("it damaged the canary") == 2


def test_without_keys_their_cases_are_not_tried_unasked(bochs_ignores_keys):
    names = needing("keys") + needing("keys", wrecks=True)
    options = {"domains": "unconfined"}
    result = run(f"selftest {' '.join(names)}", options=MACHINES["bochs"], boot_options=options)
    assert result.status == 3
    assert [verdict for verdict, _ in verdicts(result).values()] == ["UNSAFE"] * len(names)


def test_what_the_machine_cannot_stop_is_not_tried_unasked():
    names = needing("monitor") + needing("monitor", wrecks=True)
    result = run(f"selftest {' '.join(names)}", boot_options=NO_MONITOR)
    assert result.status == 3
    assert verdicts(result) == dict.fromkeys(
        names, ("UNSAFE", "not tried, since there is no monitor")
    )


@pytest.mark.usefixtures("bochs_ignores_keys")
@pytest.mark.parametrize(("machine", "boot_options"), [("tcg", {"monitor": "off"}), ("bochs", {})])
def test_a_machine_that_fails_the_boot_check_has_no_domains_to_try(machine, boot_options):
    result = run("selftest halt", options=MACHINES[machine], boot_options=boot_options)
    assert result.status == 3
    assert "nothing was tried" in result.stdout


def test_bad_arguments_and_a_missing_httpd_are_explained():
    result = run("selftest nonsense; echo $?; selftest halt", add={"/etc/system.conf": ""})
    assert "nonsense is neither a case nor an option" in result.stdout
    assert "2" in result.lines
    assert "it needs httpd" in result.stdout
    assert result.status == 1


def test_the_security_page_names_every_case():
    page = (ROOT / "docs" / "security.md").read_text()
    assert [name for name in NAMES if f"`{name}`" not in page] == []
