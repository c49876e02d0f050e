"""BSD sockets through the socket, tcpip and loopback servers."""

from harness import BUILD, guest_cases, run
from harness.qemu_flags import add_qemu_flags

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

SLOW_SITE = {"/www/short": "." * 100_000, "/www/long": "." * 200_000}
test_slow_readers = guest_cases("net_slow", add=SLOW_SITE, options=["--icount"])


def test_connections_in_a_row_cost_the_same_and_leak_nothing():
    # Counted in instructions, so the machine's load has no say.
    result = run("net_churn", programs=["net_churn"], options=["--icount"], timeout=300)
    result.check()
    first, *later = result.json()
    assert len(later) == 16
    assert max(batch["cost"] for batch in later) < 1.1 * first["cost"]
    assert {batch["resident_bytes"] for batch in later} == {first["resident_bytes"]}


def test_the_network_works_on_a_cpu_without_rdrand(monkeypatch, tmp_path):
    add_qemu_flags(monkeypatch, tmp_path, "-cpu max,-rdrand")
    result = run("httpload --close -n 9", options=["--accel", "tcg"])
    assert "no working RDRAND" in result.check().stderr
