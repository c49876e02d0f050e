"""Several CPUs, and how long the kernel keeps one to itself."""

import pytest

from harness import chcore, guest_cases, run

test_two_cpus_domains = guest_cases("domains", options=["--cpus", "2"], timeout=300)
test_four_cpus_domains = pytest.mark.soak(
    guest_cases("domains", options=["--cpus", "4"], timeout=300)
)
test_two_intel_cpus_domains = pytest.mark.soak(
    guest_cases("domains", options=["--accel", "bochs", "--cpus", "2"], timeout=1800)
)
test_two_cpus = guest_cases("cpus", options=["--cpus", "2"])
test_two_cpus_in_a_domain = guest_cases("cpus", "lift cpus", options=["--cpus", "2"])
test_four_cpus_in_a_domain = guest_cases("cpus", "lift cpus", options=["--cpus", "4"])
test_bystander = guest_cases(
    "bystander",
    options=["--cpus", "2"],
    boot_options={"monitor": "off", "domains": "unconfined"},
    add={"/etc/system.conf": ""},
    timeout=300,
)
test_latency = guest_cases("latency", options=["--icount", "--memory", "1G"], timeout=300)


@pytest.mark.parametrize("firmware", ["bios", "uefi"])
def test_servers_migrate_under_load_on_four_cpus(firmware):
    command = "httpload -n 1000 -c 8 --migrate-every 25 --json"
    result = run(command, options=["--cpus", "4", "--firmware", firmware], timeout=180).check()
    assert "4 CPUs" in result.stderr
    assert result.json()[0]["failed"] == 0


def test_a_hundred_migrations_under_load_on_the_default_machine():
    command = "httpload -n 5000 -c 8 --migrate-every 50 --json"
    result = chcore("run", "--timeout", "300", "-c", command, timeout=330).check()
    assert "2 CPUs" in result.stderr
    assert result.json()[0].items() >= {"failed": 0, "migrations": 100}.items()


def test_32_cpus_come_up_confined_and_the_watchdog_leaves_the_rest_alone():
    result = run(
        "cpus a_thread_and_its_children_stay_where_they_are_put",
        programs=["cpus"],
        options=["--cpus", "40"],
        timeout=300,
    ).check()
    assert "32 CPUs" in result.stderr
    assert "domains are confined" in result.stderr


def test_the_other_cpus_can_be_left_off():
    result = run("true", options=["--cpus", "2"], boot_options={"smp": "off"}).check()
    assert "1 CPU," in result.stderr
    assert "domains are confined" in result.stderr


def test_pcid_is_off_where_the_cpu_has_none():
    result = run("true", boot_options={"pcid": "on"}).check()
    assert "PCID stays off" in result.stderr


def test_pcid_can_be_left_off():
    options = ["--accel", "bochs", "--cpus", "1"]
    assert "PCID" not in run("true", options=options, boot_options={"pcid": "off"}).check().stderr


def test_the_tagged_paths_run_where_the_cpu_accepts_pcids():
    """Bochs takes the CR3 values but tags nothing: tests/unit/tlb has the flush logic."""
    command = "httpload -n 40 --migrate-every 5 --json"
    options = ["--accel", "bochs", "--cpus", "1"]
    result = run(command, options=options, timeout=300).check()
    assert "PCID is on" in result.stderr
    assert result.json()[0]["migrations"] == 8


@pytest.mark.parametrize("cpus", [1, pytest.param(2, marks=pytest.mark.soak)])
def test_a_hundred_migrations_under_load_on_intel(cpus):
    command = "httpload -n 500 -c 8 --migrate-every 5 --json"
    result = run(command, options=["--accel", "bochs", "--cpus", cpus], timeout=600).check()
    assert "monitor on VMX: domains are confined" in result.stderr
    assert result.json()[0].items() >= {"requests": 500, "failed": 0, "migrations": 100}.items()
