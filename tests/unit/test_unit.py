"""Runs each host program that CMake's chcore_host_test() has built with sanitizers."""

import subprocess

import pytest

from harness import BUILD

PROGRAMS = (BUILD / "tests" / "unit.txt").read_text().split()
SKIPPED = 77  # the machine lacks something; the program has printed what


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name, tmp_path):
    program = BUILD / "tests" / "unit" / name
    done = subprocess.run([program], capture_output=True, cwd=tmp_path, timeout=120, check=False)
    if done.returncode == SKIPPED:
        pytest.skip(done.stdout.decode().strip())
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
