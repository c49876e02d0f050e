"""nginx, Redis, memcached and BusyBox, as `--with` builds them, against the host's own clients."""

import itertools
import json
import os
import random
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from chcore_tools.setup import packages
from harness import BUILD, Console, chcore, free_port, run

pytestmark = pytest.mark.soak  # each port takes a minute or two to build

HOST = "127.0.0.1"
STACK = ("virtio-net", "tcpip", "socket")
# From `user`, this makes each of the six moves.
TOUR = ("shared", "kernel", "shared", "user", "kernel", "user")
PATIENCE = 240
BIG = random.Random(1).randbytes(3 << 20)
SCRIPT = Path(__file__).with_name("busybox_script.sh")


def output(*command, stdin=None):
    words = list(map(str, command))
    done = subprocess.run(words, input=stdin, capture_output=True, timeout=PATIENCE, check=False)
    assert done.returncode == 0, done
    return done.stdout


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def built(name):
    packages.ensure(["clients", "port-clients"])
    chcore("port", name, timeout=3600).check()
    return ["--with", name]


class Guest:
    def __init__(self, console, port, guest_port):
        self.console, self.port, self.guest_port = console, port, guest_port

    def check(self, line):
        """A server's log shares the terminal, so the answer is known by marks, not by a prompt."""
        self.console.terminal.send(f"{line}; echo @status $?\r")
        self.console.terminal.expect(r"@status (\d+)\r?\n")
        said = self.console.terminal.before
        assert self.console.terminal.match[1] == "0", said
        return said

    def pids(self, name):
        rows = map(json.loads, re.findall(r'\{"name".*\}', self.check("ps --json")))
        return sorted(row["pid"] for row in rows if row["name"] == name)

    def start(self, line):
        self.check(f"{line} & true")
        until(lambda: "connected" in self.check(f"net_reach {HOST} {self.guest_port} || true"))

    def while_migrating(self, name, client):
        """Repeats the client while each process of this name makes the tour, with the stack.

        They take turns, since only one of a family can be in the kernel. In the first turn the
        stack is wherever the process is, and in the later ones they are out of step.
        """
        pids = self.pids(name)
        steps = [
            (pid, turn, step)
            for turn, pid in enumerate([*pids, pids[0]])
            for step in range(len(TOUR))
        ]

        def clients():
            while steps:
                client()

        with ThreadPoolExecutor() as pool:
            running = pool.submit(clients)
            try:
                while steps and not running.done():
                    pid, turn, step = steps[0]
                    for index, who in enumerate((pid, *STACK)):
                        self.check(f"migrate {who} {TOUR[(step + turn * index) % len(TOUR)]}")
                    time.sleep(0.3)
                    del steps[0]
            finally:
                steps.clear()
            running.result()
        assert self.pids(name) == pids


@contextmanager
def boot(name, guest_port, *options, **machine):
    port = free_port()
    options = [*built(name), "--port", f"{port}:{guest_port}", *options]
    with Console(options=options, programs=["net_reach"], timeout=900, **machine) as console:
        console.terminal.delaybeforesend = None
        console.terminal.timeout = PATIENCE
        yield Guest(console, port, guest_port)


def curl(port, path, *options):
    return output("curl", "-sS", "--noproxy", "*", *options, f"http://{HOST}:{port}{path}")


@pytest.mark.parametrize(("options", "processes"), [("", 1), ("-c workers.conf", 3)])
def test_nginx_serves_while_it_migrates_and_stops_when_told(options, processes):
    web = free_port()
    with boot("nginx", 8080, "--port", web, add={"/www/big": BIG}) as guest:
        guest.start(f"nginx {options}")
        until(lambda: len(guest.pids("nginx")) == processes)
        page = curl(web, "/1k.html")  # from httpd, through the other --port
        assert len(page) >= 1000

        def client():
            assert curl(guest.port, "/big") == BIG
            assert curl(guest.port, "/big", "--range", "70000-70009") == BIG[70000:70010]
            assert curl(guest.port, "/1k.html") == page
            assert b"404 Not Found" in curl(guest.port, "/absent")
            report = output("ab", "-q", "-n100", "-c10", f"http://{HOST}:{guest.port}/1k.html")
            assert re.search(rb"Complete requests: +100\nFailed requests: +0\n", report)
            assert b"Non-2xx" not in report

        guest.while_migrating("nginx", client)
        guest.check("nginx -s stop")
        until(lambda: not guest.pids("nginx"))
        assert "nginx.pid" not in guest.check("ls /tmp")


def redis(guest, *words, stdin=None):
    return output("redis-cli", "-p", guest.port, *words, stdin=stdin).removesuffix(b"\n")


REDIS = "redis-server --protected-mode no --loglevel warning"


def test_redis_answers_while_it_migrates():
    with boot("redis", 6379) as guest:
        guest.start(f"{REDIS} --dir /tmp")
        rounds = itertools.count(1)

        def client():
            done = 300 * next(rounds)
            tests = "set,get,incr,lpush"
            output("redis-benchmark", "-p", guest.port, "-n", 300, "-c", 10, "-t", tests, "-q")
            assert int(redis(guest, "get", "counter:__rand_int__")) == done
            assert int(redis(guest, "llen", "mylist")) == done
            assert redis(guest, "-x", "set", "big", stdin=BIG[:300_000]) == b"OK"
            assert redis(guest, "get", "big") == BIG[:300_000]

        guest.while_migrating("redis-server", client)
        assert b"multiplexing_api:epoll" in redis(guest, "info", "server")
        assert redis(guest, "eval", "return string.format('%.1f', 2 ^ 0.5)", 0) == b"1.4"
        assert "xyzzy" in guest.check(
            "redis-cli set a xyz && redis-cli append a zy; redis-cli get a"
        )
        assert "requests per second" in guest.check("redis-benchmark -n 200 -c 5 -t get -q")


@pytest.mark.parametrize("lift", ["", "lift"])
def test_redis_reloads_what_bgsave_and_kill_saved(lift, tmp_path):
    disk = tmp_path / "d.img"
    chcore("mkfs", disk).check()

    @contextmanager
    def server(options=""):
        with boot("redis", 6379, "--disk", disk) as guest:
            guest.start(f"{lift} {REDIS} --dir /data --enable-debug-command yes {options}")
            until(lambda: redis(guest, "ping") == b"PONG")
            yield guest
            guest.console.terminal.send("poweroff\r")
            assert guest.console.wait() == 0

    with server("--save ''") as guest:  # so that only BGSAVE writes
        redis(guest, "debug", "populate", 20000)
        digest = redis(guest, "debug", "digest")
        said = redis(guest, stdin=b"bgsave\nset key:1 later\n")
        assert said == b"Background saving started\nOK"
        until(lambda: b"rdb_bgsave_in_progress:0" in redis(guest, "info", "persistence"))
        assert b"rdb_last_bgsave_status:ok" in redis(guest, "info", "persistence")
    with server() as guest:
        assert (redis(guest, "dbsize"), redis(guest, "debug", "digest")) == (b"20000", digest)
        redis(guest, "set", "last", "words")
        guest.check("kill redis-server")
        until(lambda: not guest.pids("redis-server"))
    with server() as guest:
        assert (redis(guest, "dbsize"), redis(guest, "get", "last")) == (b"20001", b"words")


def test_memcached_answers_while_it_migrates():
    with boot("memcached", 11211) as guest:
        guest.start("memcached -u root")
        value = BIG[:500_000]

        def client():
            report = output("memccapable", "-h", HOST, "-p", guest.port, "-t", 60)
            assert b"All tests passed" in report
            with socket.create_connection((HOST, guest.port), PATIENCE) as server:
                server.sendall(b"set v 0 0 %d\r\n%b\r\nget v\r\nquit\r\n" % (len(value), value))
                reply = server.makefile("rb").read()
            assert reply == b"STORED\r\nVALUE v 0 %d\r\n%b\r\nEND\r\n" % (len(value), value)

        guest.while_migrating("memcached", client)
        guest.check("kill memcached")
        until(lambda: not guest.pids("memcached"))


@pytest.mark.parametrize("lift", ["", "lift --shared", "lift"])
def test_a_busybox_script_prints_what_it_does_on_linux(lift, tmp_path):
    options = built("busybox")
    expected = output("env", "LC_ALL=C", "busybox", "sh", SCRIPT, tmp_path).decode()
    assert expected.endswith("the end\n")
    command = f"{lift} busybox sh /script /tmp"
    result = run(command, options=options, add={"/script": SCRIPT}, timeout=600)
    assert result.check().stdout == expected


def test_an_applet_has_its_own_name_but_hides_no_command():
    options = built("busybox")
    added = Path(chcore("port", "busybox").check().lines[-1], "bin")
    assert not {*os.listdir(added)} & {*os.listdir(BUILD / "root" / "bin")}
    assert run("seq 3 | lift tac", options=options).check().lines == ["3", "2", "1"]


def test_vi_edits_a_file():
    with boot("busybox", 80) as guest:
        guest.check("echo one > /tmp/note; echo two >> /tmp/note; echo three >> /tmp/note")
        terminal = guest.console.terminal
        terminal.send("busybox vi /tmp/note\r")
        terminal.expect("1/3")
        for keys, shown in [("jdd", "Delete 1 lines"), ("ofour", "3/3"), ("\x1b", "- /tmp/note")]:
            terminal.send(keys)
            terminal.expect(shown)
        terminal.send(":%s/o/0/\r:wq\r")
        terminal.expect(r"\$ ")
        assert "0ne,three,f0ur" in guest.check("busybox paste -s -d , /tmp/note")
