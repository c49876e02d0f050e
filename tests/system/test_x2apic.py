"""x2APIC mode, which locked firmware forces. tests/unit/apic has the choice of the mode."""

import pytest

from harness import run_each

COMMANDS = {
    "load": "httpload -n 20 --migrate-every 5 --json",
    "sleep": "monitor_probe user sleep 0.05",
    "hog": "monitor_probe kernel monitor_probe hog spin",
    "timer": "monitor_probe kernel monitor_probe x2apic-timer",
    "monitor": "monitor --json",
}


@pytest.fixture(
    scope="module", params=["bochs", pytest.param("nested-kvm", marks=pytest.mark.soak)]
)
def machine(request):
    return run_each(
        COMMANDS,
        programs=["monitor_probe"],
        options=["--accel", request.param, "--cpus", "2"],
        boot_options={"x2apic": "on"},
        timeout=300,
    )


def report(machine, name):
    return machine[name].check().json()[0]


def test_two_cpus_interrupt_each_other_and_migrate_servers(machine):
    assert "x2APIC is on" in machine["load"].stderr
    assert "2 CPUs" in machine["load"].stderr
    assert report(machine, "load").items() >= {"failed": 0, "migrations": 4}.items()


def test_the_monitor_sets_the_timer_for_the_kernel(machine):
    assert report(machine, "sleep")["exits"]["wrmsr"] > 0
    assert report(machine, "monitor")["refused"] == 1


def test_the_watchdog_still_preempts(machine):
    assert report(machine, "hog")["preemptions"] >= 3


def test_a_domain_cannot_set_the_timer(machine):
    assert report(machine, "timer")["crash"] == "the monitor refused WRMSR"
