"""`chcore compare`, which builds a user's programs for ChCore and for Linux and counts both."""

import codecs

import pytest

from chcore_tools.base.errors import ToolError
from chcore_tools.comparison import figures, programs, runs
from chcore_tools.profiler.counts import Region
from harness import ROOT, chcore

# Their names are those of a command and of an applet of the Linux peer's shell.
SOURCES = {
    "address.c": """\
#include <arpa/inet.h>
#include <netdb.h>
struct sockaddr_in address(void) {
    struct addrinfo *found, wanted = {.ai_family = AF_INET};
    getaddrinfo("localhost", "80", &wanted, &found);
    return *(struct sockaddr_in *)found->ai_addr;
}""",
    "echo.c": """\
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>
struct sockaddr_in address(void);
int main(void) {
    struct sockaddr_in at = address();
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (void *)&at, sizeof(at)) || listen(fd, 1)) return 1;
    fd = accept(fd, 0, 0);
    for (char byte; read(fd, &byte, 1) == 1;) byte++, write(fd, &byte, 1);
}""",
    "sort.c": """\
#include <arpa/inet.h>
#include <chcore/profile.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
struct sockaddr_in address(void);
int main(int argc, char **argv) {
    struct sockaddr_in at = address();
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    char byte = 0;
    if (connect(fd, (void *)&at, sizeof(at))) return 1;
    profile_enter();
    for (int i = 0; i < ROUNDS; i++) write(fd, &byte, 1), read(fd, &byte, 1);
    profile_leave(ROUNDS);
    printf("%d %s\\n", byte, argv[1]);
}""",
}
TEXT = '$HOME `x` "; \\n'
SPIN = """\
#include <stdlib.h>
int main(int argc, char **argv) {
    for (long i = atol(argv[1]); i; i--) __asm__ volatile("");
    return argc > 2 ? atoi(argv[2]) : 0;
}"""


def written(folder, texts):
    """As an editor for Windows would save them."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    return [folder / name for name in texts]


def compare(*words, **keywords):
    return chcore("compare", *words, timeout=1200, **keywords)


def by_case(result):
    return {row["case"]: row for row in result.check().json()}


def talk(folder, *options):
    files = written(folder / "it's a folder", SOURCES)
    commands = f"echo &\r\nsleep 0.5; ./sort '{TEXT}'\r\n"
    result = compare(*files, "-DROUNDS=50", "-c", commands, "--json", *options)
    rows = by_case(result)
    assert result.stderr.count(f"50 {TEXT}\n") == 1
    assert "something else" not in result.stderr
    assert {(row["per"], row["operations"]) for row in rows.values()} == {("operation", 50)}
    assert all(1000 < row["instructions"] < 100_000 for row in rows.values())
    return rows


def test_a_server_and_its_client(tmp_path):
    lifted = talk(tmp_path, "--only", "lifted")["lifted"]
    assert lifted["wrpkru"] > 0
    assert lifted["cr3_writes"] < 1


@pytest.mark.soak
def test_a_server_and_its_client_in_every_case(tmp_path):
    rows = talk(tmp_path)
    assert list(rows) == ["user", "kernel", "shared", "lifted", "direct", "linux"]
    assert [case for case, row in rows.items() if row["wrpkru"]] == ["kernel", "shared", "lifted"]
    assert rows["user"]["cr3_writes"] > rows["kernel"]["cr3_writes"] > rows["lifted"]["cr3_writes"]


@pytest.mark.soak
def test_whole_commands_count_their_work_and_not_their_sleep(tmp_path):
    (source,) = written(tmp_path, {"test.c": SPIN})
    short, long = (
        by_case(compare(source, "--only=kernel,linux", "--json", "-c", f"test {rounds}; sleep 1"))
        for rounds in (1, 10_000_000)
    )
    for case in ("kernel", "linux"):
        assert short[case]["per"] == "run"
        assert short[case]["instructions"] < 20e6
        more = long[case]["instructions"] - short[case]["instructions"]
        assert more == pytest.approx(2 * 10e6, rel=0.05)


@pytest.mark.soak
def test_a_server_of_chcores_kind_moves_with_the_servers():
    files = (ROOT / "examples" / "shout").iterdir()
    result = compare(*files, "--only=kernel", "-c", "shout & shout-client && ps --json")
    placed = [line for line in result.check().stderr.splitlines() if '"name": "shout"' in line]
    assert '"placement": "kernel"' in placed[0]


@pytest.mark.soak
@pytest.mark.parametrize("case", ["user", "linux"])
def test_commands_that_fail_or_never_end(tmp_path, case):
    (source,) = written(tmp_path, {"my spin.c": SPIN})
    failed = compare(source, "--only", case, "-c", "echo before; 'my spin' 1 124")
    assert (failed.status, failed.stdout) == (124, "")
    assert failed.stderr.endswith(f"before\nchcore: {case}: the commands ended with status 124\n")
    hung = compare(source, "--only", case, "--timeout=40", "-c", "echo before; 'my spin' -1")
    assert (hung.status, hung.stdout) == (124, "")
    assert f"{case}\nbefore\nchcore: {case}: the commands had not ended after 40 s; " in hung.stderr


@pytest.mark.soak
def test_an_empty_folder_reaches_both_systems(tmp_path):
    (tmp_path / "outer" / "inner").mkdir(parents=True)
    commands = "ls /srv/outer && cd /srv/outer/inner"
    result = compare("--only=user,linux", "--add", f"{tmp_path}:/srv", "-c", commands).check()
    assert result.stderr.count("inner\n") == 1
    assert "something else" not in result.stderr


ENDED, WHOLE = b"[the commands ended with status %d]\n", b"[their output ended]\n"


@pytest.mark.parametrize(
    ("console", "is_late", "status", "mishap"),
    [
        (b"a" + ENDED % 124 + b"b" + WHOLE, False, 124, ""),
        (ENDED % 0 + b"a" + WHOLE + b"b", False, 0, ""),
        (b"a" + ENDED % 0 + b"b", False, 125, "the machine stopped early: why"),
        (b"ab", True, 124, "the commands had not ended after 9 s"),
        (b"a" + ENDED % 137 + b"b" + WHOLE, True, 124, "the commands had not ended after 9 s"),
        (
            b"a" + ENDED % 137 + b"b",
            True,
            124,
            "the commands had not ended after 9 s (the output above is cut short)",
        ),
        (
            ENDED % 0 + b"ab" + WHOLE,
            True,
            124,
            "the commands ended, but their output had not been shown after 9 s",
        ),
    ],
)
def test_however_a_run_ends_its_output_is_kept(console, is_late, status, mishap):
    outcome = runs.Job(b"", 9).outcome(console, is_late, "why")
    assert (outcome.output, outcome.status) == (b"ab", status)
    assert outcome.mishap.partition(";")[0] == mishap


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"a.c": "int main() { oops }"}, "a.c does not compile for Linux"),
        ({"a.c": "#include <chcore/ipc.h>"}, "`--only` can leave Linux out"),
        ({"a.c": "int f(void); int main() { return f(); }"}, "a.c does not link"),
        ({"a.c": "int x;"}, "none of the C files has a main"),
        ({"a/x.c": "int main() {}", "b/x.c": "int main() {}"}, "would both be `x`"),
        ({"wait.c": "int main() {}"}, "could not run a program named `wait`"),
    ],
)
def test_sources_that_make_no_programs(tmp_path, texts, message):
    with pytest.raises(ToolError, match=message):
        programs.build(written(tmp_path, texts), [], "linux", tmp_path / "work")


@pytest.mark.parametrize(
    "words",
    ["absent.c -c true", "README.md -c true", "docs -c true", "--only x -c true", "-c=", ""],
)
def test_bad_arguments(words):
    done = compare(*words.split(), cwd=ROOT)
    assert (done.status, done.stderr.count("\n")) == (2, 1)


def test_marked_regions_replace_the_whole_run():
    whole, marked = Region(0, 900, 0, 0, 0), Region(4, 100, 8, 2, 0)
    run, operation = figures.cost("user", [whole]), figures.cost("linux", [whole, marked, marked])
    assert (run.per, run.instructions) == ("run", 900)
    assert operation == ("linux", "operation", 8, 25, 2, 0.5)
    with pytest.raises(ToolError, match="cannot be compared"):
        figures.check_alike(run, operation)
    lines = figures.table([operation._replace(case="kernel", instructions=10), operation])
    assert lines.splitlines()[2].split()[:5] == ["kernel", "10", "0.40", "2", "0.5"]


@pytest.mark.parametrize(
    ("commands", "advises"), [("a & b", True), ("a & sleep 1; b", False), ("a && b 2>&1", False)]
)
def test_a_client_that_may_have_come_too_early_gets_advice(commands, advises):
    message = runs.Job(commands.encode(), 1).failure(runs.Outcome(b"", 3))
    assert message.startswith("the commands ended with status 3")
    assert ("sleep 1" in message) == advises
