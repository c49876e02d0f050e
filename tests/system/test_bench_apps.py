"""`bench apps`, which measures the ported servers."""

import pytest

from harness import chcore, compile_program, run, run_each

pytestmark = pytest.mark.soak

APPS = ("nginx", "redis-get", "redis-set", "memcached-get")
# It stores nothing, and says that it has.
FORGETFUL = r"""
#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
int main(void) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_port = htons(6379)};
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    char asked[256];
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    if (bind(listener, (void *)&at, sizeof(at)) || listen(listener, 4)) return 1;
    for (int fd; (fd = accept(listener, 0, 0)) >= 0; close(fd))
        while (read(fd, asked, sizeof(asked)) > 0)
            write(fd, asked[8] == 'S' ? "+OK\r\n" : "$-1\r\n", 5);
}"""


def test_an_absent_wrong_or_running_server_gives_no_figure(tmp_path):
    results = run_each(
        {
            "absent": "bench apps nginx-user --json",
            "wrong": "bench apps redis-get-user redis-set-kernel --json",
            "running": "redis-server & sleep 0.5; bench apps redis-get-user --json",
        },
        add={"/bin/redis-server": compile_program(tmp_path, "forgetful", FORGETFUL)},
        options=["--icount"],
    )
    assert [(result.status, result.json()) for result in results.values()] == [(1, [])] * 3
    assert "there is no /bin/nginx; boot with `run --with nginx`" in results["absent"].stdout
    assert results["wrong"].stdout.count("a wrong reply: $-1") == 2
    assert "port 6379 is in use" in results["running"].stdout


def test_every_server_is_measured_where_its_case_says():
    options = ["--icount"]
    for name in ("nginx", "redis", "memcached"):
        chcore("port", name, timeout=3600).check()
        options += ["--with", name]
    result = run("bench apps --json && ps --json", options=options, timeout=900).check()
    rows = {row["case"]: row for row in result.json() if "case" in row}
    places = ("user", "kernel", "shared", "lifted")
    assert list(rows) == [f"{app}-{place}" for app in APPS for place in places]
    for app in APPS:
        assert rows[f"{app}-user"]["wrpkru"] == 0 < rows[f"{app}-kernel"]["wrpkru"]
        assert rows[f"{app}-lifted"]["ring_crossings"] < rows[f"{app}-kernel"]["ring_crossings"]
    assert not {row.get("name") for row in result.json()} & {"nginx", "redis-server", "memcached"}
