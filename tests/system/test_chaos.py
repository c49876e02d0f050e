"""A short chaos run, and ten thousand migrations under load. `make soak` is the long run."""

import pytest

from harness import chcore, run


def test_chaos():
    result = chcore("soak", "--cpus", 2, "--seed", 1, "--seconds", 8, timeout=300)
    (totals,) = result.check().json()
    assert totals["seed"] == 1
    assert all(totals[count] > 0 for count in ("kills", "migrations", "replies", "commits", "hogs"))


def test_failure_prints_its_seed(tmp_path):
    # The emulator that is found first fails at once.
    (tmp_path / "qemu-system-x86_64").symlink_to("/bin/false")
    result = chcore("soak", "--seed", 77, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    assert result.status == 1
    assert "make soak ARGS='--seed 77 --cpus 2 --seconds 60'" in result.stderr


@pytest.mark.soak
def test_ten_thousand_migrations_fail_no_request():
    command = "httpload -n 10000 -c 4 --migrate-every 1 --json"
    (load,) = run(command, options=["--cpus", 2], timeout=600).check().json()
    assert (load["requests"], load["failed"], load["migrations"]) == (10000, 0, 10000)
