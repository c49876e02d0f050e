"""libc's answers against those of the host's C library. See tests/guest/answers/answers.h."""

import subprocess

import pytest

from chcore_tools.base.paths import HOST_TOOLS
from harness import ROOT, run_each
from harness.cases import case_names, parse_cases

CASES = case_names(ROOT / "tests/guest/answers", macro="ANSWERS")


def compare(folder, seed, scale, commands, **machine):
    """Has Linux answer, and then the guest, once for each of name -> (prefix, cases)."""
    recording = [HOST_TOOLS / "linux-answers", folder, str(seed), str(scale)]
    subprocess.run(recording, check=True, env={}, timeout=300)
    script = {
        name: f"{prefix} answers /recorded {seed} {scale} {' '.join(cases)}"
        for name, (prefix, cases) in commands.items()
    }
    files = {f"/recorded/{file.name}": file for file in folder.iterdir()}
    return run_each(script, programs=["answers"], add=files, **machine)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    commands = {"user": ("", ()), "kernel": ("lift", ())}
    return compare(tmp_path_factory.mktemp("answers"), 1, 1, commands)


@pytest.mark.parametrize("placement", ["user", "kernel"])
@pytest.mark.parametrize("case", CASES)
def test_answers_are_those_of_linux(results, placement, case):
    result = results[placement]
    assert parse_cases(result.stdout).get(case, "no result") is None, str(result)


@pytest.mark.soak
def test_many_more_answers(tmp_path):
    compare(tmp_path, 2, 5, {"user": ("", ())}, timeout=900)["user"].check()
