"""epoll, eventfd, Unix-domain sockets, descriptors that pass between processes, and syslog."""

from harness import guest_cases, run

# As an editor on Windows saves it.
HOSTNAME = {"/etc/hostname": b"\xef\xbb\xbflab-7\r\n"}

test_in_ring_3 = guest_cases("events", add=HOSTNAME)
test_lifted = guest_cases("events", "migrate pipe kernel && lift events", add=HOSTNAME)


def test_an_echo_costs_the_same_among_many_connections():
    # Counted in instructions, so the machine's load has no say.
    result = run("lift events --role echo", programs=["events"], options=["--icount"])
    among_50, among_500 = map(int, result.check().stdout.split())
    assert among_500 <= 1.2 * among_50


def test_syslog_writes_one_line_to_the_kernels_log():
    result = run("events --role log 2>&1", programs=["events"]).check()
    assert result.stdout == "probe: 3 of them: No such file or directory\n"
    assert f"[events] {result.stdout}" in result.stderr
    assert "hidden" not in result.stderr
