"""BSD sockets through the socket, tcpip and loopback servers."""

import os
import shutil

from harness import BUILD, chcore, guest_cases, run

TO_RING_3 = "migrate socket user && migrate tcpip user && migrate loopback user && "

test_servers_in_kernel = guest_cases("net")
test_servers_in_ring_3 = guest_cases("net", TO_RING_3 + "net")
test_client_in_kernel_too = guest_cases("net", "lift net")

# httpd would take sockets of its own at moments that the cases cannot foresee.
NO_HTTPD = "kill --no-restart httpd && "
test_failure_in_kernel = guest_cases("net_failure", NO_HTTPD + "net_failure")
test_failure_in_ring_3 = guest_cases("net_failure", NO_HTTPD + TO_RING_3 + "net_failure")

test_over_a_faulty_device = guest_cases(
    "net_remote", add={"/bin/loopback": BUILD / "tests" / "guest" / "net_faulty_device"}
)


def test_connections_in_a_row_cost_the_same_and_leak_nothing():
    # Counted in instructions, so the machine's load has no say.
    result = run("net_churn", programs=["net_churn"], options=["--icount"], timeout=120)
    result.check()
    first, *later = result.json()
    assert len(later) == 16
    assert max(batch["cost"] for batch in later) < 1.1 * first["cost"]
    assert {batch["resident_bytes"] for batch in later} == {first["resident_bytes"]}


def test_the_network_works_on_a_cpu_without_rdrand(tmp_path):
    emulator = tmp_path / "qemu-system-x86_64"
    emulator.write_text(f'#!/bin/sh\nexec "{shutil.which(emulator.name)}" "$@" -cpu max,-rdrand\n')
    emulator.chmod(0o755)
    arguments = [
        "run",
        "--accel",
        "tcg",
        "--cpus",
        1,
        "--timeout",
        60,
        "-c",
        "httpload --close -n 9",
    ]
    result = chcore(*arguments, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert "no working RDRAND" in result.check().stderr
