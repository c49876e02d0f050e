"""Upstream's sqlite3, speedtest1 and lua, in both placements, and bench sqlite."""

import sqlite3
from contextlib import closing

import pytest

from harness import Console, run_each

LUA = r"""
assert(string.format("%5.2f %g %d", math.pi, 1e300, math.maxinteger)
  == " 3.14 1e+300 9223372036854775807")
assert(select(2, pcall(error, "thrown")) == "thrown")
assert(coroutine.wrap(function() coroutine.yield(7) end)() == 7)
assert(os.date("!%F", 86400 * 365) == "1971-01-01" and os.time() > 1.5e9)
local function recurse() return 1 + recurse() end
assert(select(2, pcall(recurse)):find("stack overflow"))

local name = os.tmpname()
local file = assert(io.open(name, "w+"))
assert(file:write("one\ntwo\n"):seek("set", 4) and file:read() == "two" and file:close())
assert(os.rename(name, name .. "x") and os.remove(name .. "x") and not io.open(name))
assert(io.tmpfile():write("x"):close())

assert(io.popen("echo a b | wc -w"):read("n") == 2)
assert(select(3, os.execute("exit 3")) == 3)
print("passed")
"""

SQL = """\
CREATE TABLE t(name TEXT, size REAL);
.import --csv /t/rows.csv t
SELECT name, sqrt(size) FROM t ORDER BY size;
VACUUM;
.once '|wc -l'
SELECT * FROM t;
PRAGMA journal_mode=WAL;
PRAGMA integrity_check;
"""

# Each transaction reads the counter and then writes it: without locks, updates would be lost.
COUNT = ".timeout 60000\n" + 25 * (
    "BEGIN IMMEDIATE; INSERT INTO log SELECT n FROM counter;UPDATE counter SET n = n + 1; COMMIT;\n"
)

FILES = {
    "/t/test.lua": LUA,
    "/t/test.sql": SQL,
    "/t/count.sql": COUNT,
    "/t/rows.csv": "größe,2.25\r\nb,1\r\n",
}
SQL_OUTPUT = "b|1.0\ngröße|1.5\n2\nwal\nok\n"

# name: command, output, status
CASES = {
    "lua": ("lua /t/test.lua", "passed\n", 0),
    "lua-lifted": ("lift lua - < /t/test.lua", "passed\n", 0),
    "sqlite": ("sqlite3 /tmp/a.db < /t/test.sql", SQL_OUTPUT, 0),
    "sqlite-lifted": ("cat /t/test.sql | lift sqlite3 /tmp/b.db", SQL_OUTPUT, 0),
    "in-the-image": ("sqlite3 /t/fixed.db 'SELECT * FROM t'", "42\n", 0),
    "two-writers": (
        "sqlite3 /tmp/c.db 'CREATE TABLE log(n); CREATE TABLE counter AS SELECT 0 n'\n"
        "sqlite3 /tmp/c.db < /t/count.sql & lift sqlite3 /tmp/c.db < /t/count.sql; wait\n"
        "sqlite3 /tmp/c.db 'SELECT count(DISTINCT n) FROM log; PRAGMA integrity_check'",
        "50\nok\n",
        0,
    ),
    "two-writers-wal": (
        "sqlite3 /tmp/w.db 'PRAGMA journal_mode=WAL' 'CREATE TABLE log(n)' "
        "'CREATE TABLE counter AS SELECT 0 n'\n"
        "sqlite3 /tmp/w.db < /t/count.sql & lift sqlite3 /tmp/w.db < /t/count.sql; wait\n"
        "sqlite3 /tmp/w.db 'SELECT count(DISTINCT n) FROM log; PRAGMA integrity_check'",
        "wal\n50\nok\n",
        0,
    ),
    "locked-out": (
        "sqlite3 /tmp/d.db 'CREATE TABLE t(a); BEGIN EXCLUSIVE' "
        "'.system sqlite3 /tmp/d.db VACUUM 2>&1 | grep -c locked'",
        "1\n",
        0,
    ),
    "writer-killed": (
        "sqlite3 /tmp/e.db 'CREATE TABLE t(a); PRAGMA cache_size=1; BEGIN;"
        "INSERT INTO t VALUES (zeroblob(200000))' '.system kill sqlite3'\n"
        "ls /tmp | grep -c e.db-journal; sqlite3 /tmp/e.db 'SELECT count(*) FROM t'",
        "1\n0\n",
        0,
    ),
}
OTHERS = {
    "speedtest": "speedtest1 --size 1 --verify /tmp/s.db",
    "speedtest-lifted": "lift speedtest1 --size 1 --verify --memdb",
    "bench": "bench sqlite --json 'ycsb-a-*' '*-kernel'",
    "bench-no-cache": "bench sqlite --json --no-cache update-kernel",
    "left-behind": "ls /tmp | grep -c bench",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    database = tmp_path_factory.mktemp("sqlite") / "fixed.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE t AS SELECT 42")
    commands = {name: case[0] for name, case in CASES.items()}
    return run_each({**commands, **OTHERS}, add={**FILES, "/t/fixed.db": database}, timeout=240)


@pytest.mark.parametrize("name", CASES)
def test_command(results, name):
    assert (results[name].stdout, results[name].status) == CASES[name][1:]


def test_speedtest_computes_the_same_in_both_placements(results):
    hashes = [
        [line for line in results[name].check().lines if line.startswith("Verification Hash")]
        for name in ("speedtest", "speedtest-lifted")
    ]
    assert hashes[0]
    assert hashes[0] == hashes[1]


def test_bench_places_the_servers_and_switches_the_cache(results):
    rows = {row["case"]: row for row in results["bench"].check().json()}
    assert len(rows) == 8
    user, kernel, lifted = (rows[f"ycsb-a-{place}"] for place in ("user", "kernel", "lifted"))
    assert user["gate_calls"] == 0 < kernel["gate_calls"] < lifted["gate_calls"]
    assert user["cr3_writes"] > kernel["cr3_writes"] > lifted["cr3_writes"]
    (uncached,) = results["bench-no-cache"].check().json()
    assert uncached["gate_calls"] > rows["update-kernel"]["gate_calls"]
    assert results["left-behind"].stdout == "0\n"


def test_ctrl_c_interrupts_a_query_and_leaves_sqlite_running():
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    with Console(timeout=40) as console:
        console.terminal.send("sqlite3\r")
        console.terminal.expect("sqlite> ")
        console.terminal.send(f"{endless} SELECT i * 111 FROM n WHERE i < 3;\r")
        console.terminal.expect("\n222")
        console.terminal.send("\x03")
        console.terminal.expect("interrupted")
        console.terminal.expect("sqlite> ")
        console.terminal.send("SELECT 6 * 7;\r")
        console.terminal.expect("\n42")
        console.terminal.send(".quit\r")
        console.prompt()
