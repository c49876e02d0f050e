"""SQLite on /data: the machine loses power during transactions, and the host shares the file."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from harness import CHCORE, chcore, run
from harness.host import run_arguments

# Each transaction changes two tables, so that half of one would show.
WRITER = """
for i = 1, tonumber(arg[1]) do
  print("BEGIN; INSERT INTO log(bytes) VALUES (randomblob(6000));")
  print("UPDATE total SET n = n + 1; COMMIT; SELECT 'ack', n FROM total;")
end
print(".system sleep 1000")
"""
AUDIT = "PRAGMA integrity_check; SELECT 'found', count(*), (SELECT n FROM total) FROM log"


def make_disk(folder, script):
    (folder / "files").mkdir()
    with closing(sqlite3.connect(folder / "files" / "t.db")) as database:
        database.executescript(script)
    chcore("mkfs", folder / "d.img", "--size", "32M", "--from", folder / "files").check()
    return folder / "d.img"


def emulator_of(tool):
    children = Path(f"/proc/{tool.pid}/task/{tool.pid}/children").read_text().split()
    (pid,) = (pid for pid in children if "qemu" in Path(f"/proc/{pid}/comm").read_text())
    return int(pid)


def write_until_killed(disk, transactions, kill_after, delay):
    """Audits the database and then writes to it. Gives every line that the guest printed."""
    commands = f'sqlite3 /data/t.db "{AUDIT}"; lua /w.lua {transactions} | sqlite3 /data/t.db'
    lines = []
    with (
        run_arguments(add={"/w.lua": WRITER}, options=["--disk", disk]) as arguments,
        subprocess.Popen(
            [*CHCORE, *arguments, "-c", commands], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        ) as tool,
    ):
        for line in tool.stdout:
            lines += [line.decode().strip()] if line.endswith(b"\n") else []
            if kill_after and sum(seen.startswith("ack|") for seen in lines) == kill_after:
                time.sleep(delay)
                os.kill(emulator_of(tool), signal.SIGKILL)
                kill_after = 0
    assert kill_after == 0, lines
    return lines


def check_audit(lines, acknowledged):
    assert lines[0] == "ok", lines
    _, rows, total = lines[1].split("|")
    assert rows == total
    assert int(rows) >= acknowledged


@pytest.mark.parametrize(("journal", "cuts"), [("DELETE", 4), ("WAL", 2)])
def test_acknowledged_commits_survive_power_loss(tmp_path, journal, cuts):
    schema = "CREATE TABLE log(id INTEGER PRIMARY KEY, bytes); CREATE TABLE total AS SELECT 0 n"
    disk = make_disk(tmp_path, f"PRAGMA journal_mode={journal}; {schema}")
    seeded = random.Random(1)
    # In the last round no later transaction can sync the last commit for it.
    rounds = [(100000, seeded.randint(2, 12), seeded.uniform(0, 0.1)) for _ in range(cuts)]
    acknowledged = 0
    for transactions, kill_after, delay in [*rounds, (3, 3, 0)]:
        lines = write_until_killed(disk, transactions, kill_after, delay)
        check_audit(lines, acknowledged)
        acknowledged = int(lines[-1].removeprefix("ack|"))
        chcore("fsck", disk).check()
    result = run(f'sqlite3 /data/t.db "{AUDIT}"', options=["--disk", disk]).check()
    check_audit(result.lines, acknowledged)


def test_databases_travel_between_host_and_guest(tmp_path):
    disk = make_disk(tmp_path, "CREATE TABLE t(a, b); INSERT INTO t VALUES ('hôte', 0.25)")
    copy = "ATTACH '/data/t.db' AS host; CREATE TABLE u AS SELECT a, b * 2 FROM t; SELECT * FROM u"
    assert run(f'sqlite3 /data/new.db "{copy}"', options=["--disk", disk]).stdout == "hôte|0.5\n"
    chcore("extract", disk, tmp_path / "out").check()
    with closing(sqlite3.connect(tmp_path / "out" / "new.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT * FROM u").fetchall() == [("hôte", 0.5)]
