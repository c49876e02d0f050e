"""The host's own clients against `--port`: through virtio-net, tcpip and socket to httpd."""

import hashlib
import json
import random
import re
import socket
import struct
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from harness import ROOT, Console, chcore, free_port, run

HOST = "127.0.0.1"
SERVERS = ("virtio-net", "tcpip", "socket")
BIG = random.Random(1).randbytes(50 << 20)
PAGE = (ROOT / "apps" / "httpd" / "www" / "1k.html").read_bytes()
REQUEST = b"GET /1k.html HTTP/1.0\r\n\r\n"
CURL = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", "100"]


class Guest:
    def __init__(self, console, port):
        self.console, self.port, self.url = console, port, f"http://{HOST}:{port}"

    def curl(self, path):
        return subprocess.run([*CURL, self.url + path], capture_output=True, check=True).stdout

    def connect(self, from_port=0):
        source = (HOST, from_port) if from_port else None
        return socket.create_connection((HOST, self.port), timeout=60, source_address=source)

    def processes(self):
        lines = self.console.command("ps --json").splitlines()
        return {process["name"]: process for process in map(json.loads, lines)}

    def migrate_during(self, *command):
        """Runs a client while the servers move out and back, and gives its output."""
        moves = "; ".join(f"migrate {name} {to}" for to in ("user", "kernel") for name in SERVERS)
        rounds = 0
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
            while client.poll() is None:
                said = self.console.command(moves.replace(";", " &&") + " && echo all moved")
                assert "all moved" in said.splitlines()
                rounds += 1
            assert client.returncode == 0
            assert rounds > 1
            return client.stdout.read()


@contextmanager
def boot(*options, **machine):
    port = free_port()
    with Console(options=["--port", port, *options], timeout=600, **machine) as console:
        console.terminal.delaybeforesend = None
        yield Guest(console, port)


@pytest.fixture(scope="module")
def shared_guest():
    # httpd must outwait slow clients however slow the host is, or it would rightly drop them.
    stock = (ROOT / "servers" / "procmgr" / "system.conf").read_text()
    patient = re.sub(r"(?m)^httpd .*", r"\g<0> -t 600", stock)
    with boot(add={"/www/big": BIG, "/etc/system.conf": patient}) as guest:
        yield guest


@pytest.fixture
def guest(shared_guest):
    """Whatever a test does, the same processes must be serving afterwards."""

    def pids():
        processes = shared_guest.processes()
        return [processes[name]["pid"] for name in (*SERVERS, "httpd")]

    before = pids()
    yield shared_guest
    assert shared_guest.curl("/1k.html") == PAGE
    assert pids() == before


def read_all(client):
    with client.makefile("rb") as stream:
        return stream.read()


def test_the_default_page_shows_the_system_as_it_is(guest):
    assert b'fetch("/system.html"' in guest.curl("/")
    page, processes = guest.curl("/system.html").decode(), guest.processes()
    for name in SERVERS:
        assert f"<td>{name}<td>kernel<td>{processes[name]['key']}<td>" in page
    assert "<td>tcpip<td>virtio-net<td>gate<td>" in page

    guest.console.command("migrate virtio-net user")
    page = guest.curl("/system.html").decode()
    guest.console.command("migrate virtio-net kernel")
    assert "<td>virtio-net<td>user<td><td>" in page
    assert "<td>tcpip<td>virtio-net<td>kernel<td>" in page


def test_a_large_file_arrives_whole_while_the_servers_migrate(guest, tmp_path):
    guest.migrate_during(*CURL, "--output", tmp_path / "big", guest.url + "/big")
    assert hashlib.sha256((tmp_path / "big").read_bytes()).digest() == hashlib.sha256(BIG).digest()


@pytest.mark.parametrize("keep_alive", [[], ["-k"]], ids=["close", "keepalive"])
def test_ab_sees_no_error_while_the_servers_migrate(guest, keep_alive):
    url = guest.url + "/1k.html"
    report = guest.migrate_during("ab", "-q", "-n", "3000", "-c", "50", *keep_alive, url)
    assert re.search(r"Complete requests: +3000\nFailed requests: +0\n", report), report
    assert f" {3000 * len(PAGE)} bytes" in report
    assert "Non-2xx" not in report


def test_clients_beyond_the_limit_wait_their_turn(guest):
    with ExitStack() as stack:
        clients = [stack.enter_context(guest.connect()) for _ in range(900)]
        time.sleep(1)
        for client in clients:
            client.sendall(REQUEST)
        for client in clients:
            assert read_all(client).endswith(PAGE)


def test_a_client_may_come_from_the_port_of_an_earlier_one(guest):
    # QEMU passes the client's port on, and the guest has that connection in TIME_WAIT.
    port = free_port()
    for _ in range(3):
        with guest.connect(port) as client:
            client.sendall(REQUEST)
            assert read_all(client).endswith(PAGE)
        assert guest.curl("/1k.html") == PAGE


def test_slow_and_silent_clients_hold_nobody_up(guest):
    with ExitStack() as stack:
        silent, slow, *not_reading = (stack.enter_context(guest.connect()) for _ in range(22))
        for client in not_reading:
            client.sendall(b"GET /big HTTP/1.0\r\n\r\n")
        for byte in REQUEST:
            assert guest.curl("/1k.html") == PAGE
            slow.sendall(bytes([byte]))
        assert read_all(slow).endswith(PAGE)
        assert read_all(not_reading[0]).endswith(BIG)
        silent.sendall(REQUEST)
        silent.shutdown(socket.SHUT_WR)
        assert read_all(silent).endswith(PAGE)


def test_resets_and_rubbish_stop_nothing(guest):
    rng = random.Random(2)
    for _ in range(600):
        with guest.connect() as client:
            request = rng.choice(
                [b"", b"GET /b", b"GET /big HTTP/1.0\r\n\r\n", rng.randbytes(3000)]
            )
            client.sendall(request)
            if request.endswith(b"\r\n\r\n") and rng.random() < 0.3:
                assert client.recv(100)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_only_the_hosts_loopback_listens(guest):
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    listeners = [row[1] for row in rows if row[1].endswith(f":{guest.port:04X}") and row[3] == "0A"]
    assert listeners == [f"0100007F:{guest.port:04X}"]


def test_a_busy_port_is_one_line(guest):
    result = chcore("run", "--accel", "tcg", "--port", guest.port, "--timeout", 30, "-c", "true")
    assert result.status == 1
    assert (
        result.stderr
        == f"chcore: --port {guest.port}: {HOST}:{guest.port} is in use; choose another\n"
    )


def test_the_guest_cannot_reach_the_host():
    with socket.create_server((HOST, 0)) as listener:
        command = f"net_reach 10.0.2.2 {listener.getsockname()[1]}; net_reach 10.0.2.15 80"
        result = run(command, programs=["net_reach"], options=["--port", free_port()])
        assert result.lines == ["Connection refused", "connected"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_connection_outlives_the_driver_under_uefi():
    with boot("--firmware", "uefi") as guest, guest.connect() as client:
        first = guest.processes()["virtio-net"]["pid"]
        client.sendall(REQUEST[:5])
        assert guest.curl("/1k.html") == PAGE
        guest.console.command("kill virtio-net")
        client.sendall(REQUEST[5:])
        assert read_all(client).endswith(PAGE)
        assert guest.processes()["virtio-net"]["pid"] != first


def test_the_demo_ends_with_a_url_that_works():
    with Console(options=["--demo"], add={"/bin/demo": b""}) as console:
        url = re.search(r"The live system: (http://127\.0\.0\.1:\d+/)\n", console.banner)[1]
        page = subprocess.run([*CURL, url], capture_output=True, check=True).stdout
        assert b"<title>ChCore</title>" in page
